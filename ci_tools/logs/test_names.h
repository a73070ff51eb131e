// Runners spell one test in several ways: "tests/a.py::TestIo::test_read", "TestIo.test_read".
#pragma once

#include <string>
#include <string_view>

namespace wick::ci {

/// The name with every separator turned into a dot, and no trailing "()".
std::string dotted_test_name(std::string_view test);

/// Whether one name is the other, or the other with more qualifiers in front.
bool same_test(std::string_view a, std::string_view b);

/// The test's own name, without qualifiers or parameters.
std::string short_test_name(std::string_view test);

}  // namespace wick::ci
