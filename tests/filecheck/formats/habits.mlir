// RUN: hlo-opt %s --split-input-file --verify-diagnostics | filecheck %s

hlo.computation @accepted {
  %x = hlo.parameter(0) : tensor<2x3xf32>
  // CHECK: %sum = hlo.add(%x, %x) : tensor<2x3xf32>
  %sum = hlo.add %x, %x : tensor<2x3xf32>
  // CHECK-NEXT: %a = hlo.transpose(%sum), dimensions={1,0} : tensor<3x2xf32>
  %a = hlo.transpose %sum, dimensions = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  // CHECK-NEXT: %b = hlo.transpose(%sum), dimensions={1,0} : tensor<3x2xf32>
  %b = hlo.transpose(%sum) {dimensions = array<i64: 1, 0>} : tensor<3x2xf32>
  // CHECK-NEXT: hlo.constant({{[{][{]}}1, -0.0}, {-inf, nan(0x1)}})
  %floats = hlo.constant dense<[[1.0, -0.0], [0xFF800000, 0x7F800001]]> : tensor<2x2xf32>
  // CHECK-NEXT: hlo.constant({7, 7})
  %splat = hlo.constant(dense<7>) : tensor<2xi32>
  // CHECK-NEXT: hlo.constant({1, -1})
  %bytes = hlo.constant dense<"0x0100FFFF"> : tensor<2xi16>
  // CHECK-NEXT: hlo.constant({true, false, true})
  %bits = hlo.constant dense<"0x05"> : tensor<3xi1>
  // CHECK-NEXT: hlo.constant((inf, 2))
  %complex = hlo.constant dense<(0x7F800000, 2.0)> : tensor<complex<f32>>
  // CHECK-NEXT: hlo.constant({})
  %empty = hlo.constant dense<> : tensor<0xf32>
  // CHECK-NEXT: hlo.root %a
  hlo.root %a : tensor<3x2xf32>
}

// -----
func.func @f(%x: tensor<f32>) {
  %y = hlo.exp %x : tensor<f32> // expected-error {{did you mean hlo.exponential?}}
}

// -----
hlo.computation @f {
  %t = hlo.parameter(0) : tuple<tensor<f32>>
  // expected-error @+1 {{did you mean hlo.get_tuple_element?}}
  %y = hlo.get-tuple-element(%t), index=0 : tensor<f32>
}

// -----
func.func @f(%t: tuple<tensor<f32>>) {
  %y = hlo.get_tuple_element %t[0] : tensor<f32>
  // expected-error @above {{write hlo.get_tuple_element(%source), index=0 : TYPE}}
}

// -----
func.func @f(%x: tensor<f32>) {
  // expected-error-re @below {{write hlo.compare({{.*}}), direction=LT}}
  %y = hlo.compare GT, %x, %x : tensor<i1>
}

// -----
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @below {{did you mean dimensions?}}
  %y = hlo.transpose(%x), permutation = [1, 0] : tensor<3x2xf32>
}

// -----
hlo.computation @f {
  %x = hlo.parameter(0) : tensor<f32>
  hlo.root %x : tensor<i32> // expected-error {{types are (tensor<f32>), and not as written}}
}

// -----
hlo.computation @f {
  %x = hlo.constant dense<[1, 2, 3]> : tensor<2xi32> // expected-error {{not nested as s32[2] needs}}
}

// -----
hlo.computation @f {
  %x = hlo.constant dense<0x1FFFF> : tensor<f16> // expected-error {{more bits than f16}}
}

// -----
// expected-error @below {{@g cannot be a computation: it needs a body}}
func.func private @g(tensor<f32>) -> tensor<f32>
hlo.computation @f {
  %x = hlo.parameter(0) : tensor<f32>
  %y = hlo.call(%x), to_apply=@g : tensor<f32>
  hlo.root %y
}

// -----
func.func @f(%x: tensor<2x2xf32>) {
  // expected-error @below {{write hlo.dot(%lhs, %rhs), lhs_contracting_dims=}}
  %y = hlo.dot_general %x, %x, contracting_dims = [1] x [0] : tensor<2x2xf32>
}

// -----
func.func @f(%x: tensor<2x2xf32>) {
  // expected-error @below {{write hlo.dot(%lhs, %rhs), lhs_contracting_dims=}}
  %y = hlo.dot_general(%x, %x), contracting_dims = [1] x [0] : tensor<2x2xf32>
}

// -----
func.func @f(%p: tensor<i1>, %x: tensor<f32>) {
  // expected-error @below {{expected only the result's type; write hlo.select(}}
  %y = hlo.select %p, %x, %x : tensor<i1>, tensor<f32>
}

// -----
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  return %y : tensor<f32> // expected-error {{no value named %y}}
}

// -----
func.func @f(%x: tensor<f32>) -> tensor<i32> {
  return %x : tensor<f32> // expected-error {{func.return: Expected arguments to have the same types}}
}
