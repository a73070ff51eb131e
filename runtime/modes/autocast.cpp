#include "runtime/dispatch/values.h"
#include "wick/modes.h"
#include "wick/schema.h"

namespace wick::autocast {
namespace {

void run_in(ScalarType dtype, const Operator& op, Stack& stack) {
  const ExcludeDispatchKeyGuard guard(DispatchKey::Autocast);
  const auto values = arguments_on(stack, op);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!op.schema().arguments[i].is_written()) {
      values[i] = map_tensors(values[i], [&](const Tensor& tensor) {
        return tensor.is_floating_point() && tensor.dtype() != kDouble && tensor.dtype() != dtype
                   ? tensor.to(dtype)
                   : tensor;
      });
    }
  }
  // The casts may have changed the arguments' keys.
  op.redispatch_boxed(dispatch_keys(keys_of(values)).below(DispatchKey::Autocast), stack);
}

}  // namespace

void in_bfloat16(const Operator& op, DispatchKeySet /*keys*/, Stack& stack) {
  run_in(kBFloat16, op, stack);
}
void in_float32(const Operator& op, DispatchKeySet /*keys*/, Stack& stack) {
  run_in(kFloat, op, stack);
}

}  // namespace wick::autocast
