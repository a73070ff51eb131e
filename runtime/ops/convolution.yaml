# Convolution.

- func: conv2d(Tensor input, Tensor weight, Tensor? bias=None, SymInt[2] stride=1, SymInt[2] padding=0, SymInt[2] dilation=1, SymInt groups=1) -> Tensor
  dispatch: {CPU: conv2d, Composite: conv2d, Autocast: in_bfloat16}
  derivative:
    input: conv_input_gradient(grad, input_sizes, weight, stride, padding, dilation, groups)
    weight: conv_weight_gradient(grad, input, weight_sizes, stride, padding, dilation, groups)
    bias: grad.sum({-2, -1})
- func: conv2d.padding(Tensor input, Tensor weight, Tensor? bias=None, SymInt[2] stride=1, str padding="valid", SymInt[2] dilation=1, SymInt groups=1) -> Tensor
  cpp_no_default_args: [padding]
  dispatch: {Composite: conv2d, Autocast: in_bfloat16}
