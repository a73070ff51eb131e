// An extension for the tests to load. With WICK_BAD_SCHEMA, its second block is wrong.

#include <wick/wick.h>

WICK_LIBRARY(loaded, m) {
  m.def("twice(Tensor x) -> Tensor");
  m.def("set_wrapper(bool is_on) -> ()",
        [](bool is_on) { wick::set_dispatch_key_included(wick::DispatchKey::TestWrapper, is_on); });
}

WICK_LIBRARY_IMPL(loaded, CPU, m) {
  m.impl("twice", [](const wick::Tensor& x) { return x * 2; });
#ifdef WICK_BAD_SCHEMA
  m.def(WICK_BAD_SCHEMA);
#endif
}
