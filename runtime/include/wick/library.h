// Declaring operators and attaching kernels to them.
//
//   WICK_LIBRARY(demo, m) { m.def("twice(Tensor x) -> Tensor"); }
//   WICK_LIBRARY_IMPL(demo, CPU, m) { m.impl("twice", twice); }
#pragma once

#include <source_location>

#include "wick/dispatch.h"

namespace wick {

namespace detail {

template <typename F, bool TakesKeys, typename R, typename... Args>
struct KernelAdapter {
  using Result = typename Returns<R>::Owned;
  static constexpr bool kIsDirect =
      !TakesKeys && std::is_convertible_v<F, Result (*)(Passed<Args>...)>;

  static Result adapted(const KernelEntry& kernel, DispatchKeySet keys, Passed<Args>... args) {
    if constexpr (kIsDirect) {
      return restore_type<Result(Passed<Args>...)>(kernel.direct)(args...);
    } else if constexpr (TakesKeys) {
      return (*static_cast<F*>(kernel.callable.get()))(
          keys, convert<Converted<Args, Passed<Args>>>(args)...);
    } else {
      return (*static_cast<F*>(kernel.callable.get()))(
          convert<Converted<Args, Passed<Args>>>(args)...);
    }
  }

  static void boxed(const KernelEntry& kernel, const Operator& /*op*/, DispatchKeySet keys,
                    Stack& stack) {
    const auto first = stack.size() - sizeof...(Args);
    const auto call = [&]<std::size_t... I>(std::index_sequence<I...>) {
      return adapted(kernel, keys,
                     convert<Converted<Passed<Args>, typename TypeOf<Args>::Owned>>(
                         TypeOf<Args>::unbox(stack[first + I]))...);
    };
    if constexpr (std::is_void_v<R>) {
      call(std::index_sequence_for<Args...>());
      stack.resize(first);
    } else {
      auto result = call(std::index_sequence_for<Args...>());
      stack.resize(first);
      Returns<R>::push(stack, std::move(result));
    }
  }

  static KernelEntry entry(F function) {
    KernelEntry kernel{.boxed = boxed, .signature = signature_name<R, Args...>};
    if constexpr (kIsDirect) {
      kernel.direct = erase_type(static_cast<Result (*)(Passed<Args>...)>(function));
    } else {
      kernel.adapted = erase_type(adapted);
      kernel.callable = std::make_shared<F>(std::move(function));
    }
    return kernel;
  }
};

template <typename F, typename R, typename... Args>
KernelAdapter<F, false, R, Args...> adapter_for(const std::function<R(Args...)>&);
template <typename F, typename R, typename... Args>
KernelAdapter<F, true, R, Args...> adapter_for(const std::function<R(DispatchKeySet, Args...)>&);

}  // namespace detail

/// A function or lambda whose parameters fit the schema, after an optional DispatchKeySet; or a
/// BoxedFunction.
class WICK_API Kernel {
 public:
  template <typename F>
    requires(!std::is_convertible_v<F, BoxedFunction> && !std::is_same_v<F, Kernel>)
  Kernel(F function)
      : entry_(
            decltype(detail::adapter_for<F>(std::function(function)))::entry(std::move(function))) {
  }
  template <std::convertible_to<BoxedFunction> F>
  Kernel(F function) : entry_(boxed_entry(function)) {}

  /// Goes on to the next key.
  static Kernel fallthrough() { return {}; }

  [[nodiscard]] const detail::KernelEntry& entry() const { return entry_; }

 private:
  Kernel() = default;
  static detail::KernelEntry boxed_entry(BoxedFunction function);

  detail::KernelEntry entry_;
};

/// Registers things for as long as it lives. Other threads may call operators meanwhile.
/// A mistake is thrown as an Error that starts with the registering file and line.
class WICK_API Library {
 public:
  using Where = std::source_location;

  /// `key` is the one that `impl` and `fallback` register under.
  explicit Library(std::string name_space, DispatchKey key = DispatchKey::Composite);
  ~Library();
  Library(const Library&) = delete;
  Library(Library&&) = delete;
  Library& operator=(const Library&) = delete;
  Library& operator=(Library&&) = delete;

  Library& def(std::string_view schema, Where where = Where::current());
  /// Declares an operator together with its composite kernel.
  Library& def(std::string_view schema, const Kernel& kernel, Where where = Where::current());

  /// It may come before the `def`. A later kernel for one key hides an earlier one until it goes.
  Library& impl(std::string_view name, const Kernel& kernel, Where where = Where::current());
  Library& impl(std::string_view name, DispatchKey key, const Kernel& kernel,
                Where where = Where::current());

  /// A boxed kernel, or a fallthrough, for every operator that has none of its own under the key.
  Library& fallback(const Kernel& kernel, Where where = Where::current());

 private:
  std::string name_space_;
  DispatchKey key_;
};

/// A shared library whose WICK_LIBRARY blocks are in force for as long as this lives. If one of
/// them throws, so does the constructor, and none stays registered. The code is never unmapped,
/// since another thread may be running it.
class WICK_API Extension {
 public:
  explicit Extension(const std::string& path);

 private:
  std::shared_ptr<void> registrations_;
};

namespace detail {

/// Runs a block now or, if an Extension is loading it, when that is ready to catch its errors.
class WICK_API LibraryBlock {
 public:
  LibraryBlock(const char* name_space, DispatchKey (*key)(), void (*body)(Library&));

 private:
  std::unique_ptr<Library> library_;
};

}  // namespace detail
}  // namespace wick

#define WICK_DETAIL_PASTE(a, b) a##b
#define WICK_DETAIL_BLOCK(ns, key, m, id)                                       \
  namespace {                                                                   \
  struct WICK_DETAIL_PASTE(WickBlock, id) {                                     \
    static void run(::wick::Library&);                                          \
  };                                                                            \
  const ::wick::detail::LibraryBlock WICK_DETAIL_PASTE(wick_registration_, id)( \
      #ns,                                                                      \
      [] {                                                                      \
        using enum ::wick::DispatchKey;                                         \
        return key;                                                             \
      },                                                                        \
      WICK_DETAIL_PASTE(WickBlock, id)::run);                                   \
  }                                                                             \
  void WICK_DETAIL_PASTE(WickBlock, id)::run(::wick::Library&(m))

/// One namespace may have any number of these blocks.
#define WICK_LIBRARY(ns, m) WICK_DETAIL_BLOCK(ns, Composite, m, __COUNTER__)
/// `key` is a DispatchKey's name, or an expression such as `wick::register_backend("lazy")`.
#define WICK_LIBRARY_IMPL(ns, key, m) WICK_DETAIL_BLOCK(ns, key, m, __COUNTER__)
