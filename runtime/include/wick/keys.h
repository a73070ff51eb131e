// A call goes to the kernel of the highest key in
//
//   (the arguments' keys | the always-on keys | the thread's included keys) - its excluded keys
//
// passing over the keys that the operator falls through. `dispatch_keys` is that formula.
#pragma once

#include "wick/types.h"

namespace wick {

class DispatchKeySet {
 public:
  constexpr DispatchKeySet() = default;
  /// Empty for Undefined.
  constexpr DispatchKeySet(DispatchKey key) : bits_((1U << static_cast<unsigned>(key)) & ~1U) {}

  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  [[nodiscard]] constexpr bool has(DispatchKey key) const { return !(*this & key).empty(); }
  /// Undefined if the set is empty.
  [[nodiscard]] constexpr DispatchKey highest() const {
    return static_cast<DispatchKey>(31 - std::countl_zero(bits_ | 1U));
  }
  /// The keys of lower precedence than `key`, for redispatching.
  [[nodiscard]] constexpr DispatchKeySet below(DispatchKey key) const {
    return of(bits_ & ((1U << static_cast<unsigned>(key)) - 1));
  }

  constexpr DispatchKeySet operator|(DispatchKeySet other) const { return of(bits_ | other.bits_); }
  constexpr DispatchKeySet operator&(DispatchKeySet other) const { return of(bits_ & other.bits_); }
  constexpr DispatchKeySet operator-(DispatchKeySet other) const {
    return of(bits_ & ~other.bits_);
  }
  constexpr bool operator==(const DispatchKeySet&) const = default;

 private:
  static constexpr DispatchKeySet of(std::uint32_t bits) {
    DispatchKeySet set;
    set.bits_ = bits;
    return set;
  }

  std::uint32_t bits_ = 0;
};

/// CPU is the lowest key, so this only decides a call that has no tensor and names no device.
inline constexpr DispatchKeySet kAlwaysOnKeys = DispatchKey::CPU;

WICK_API std::string_view to_string(DispatchKey key);

enum class BackendKind : std::uint8_t {
  /// Its tensors have memory, and it has kernels for views and for `copy_`.
  Strided,
  /// Its tensors are values that never change, made by `opaque_tensor`. It is given only pure
  /// operators, since functionalization stands between it and its users.
  Functional,
};

/// A key for a backend of your own, which `Device(name)` then finds. One name always gets one key.
WICK_API DispatchKey register_backend(std::string_view name,
                                      BackendKind kind = BackendKind::Strided);

struct LocalDispatchKeys {
  DispatchKeySet included;
  DispatchKeySet excluded;
};

namespace detail {
WICK_API extern constinit thread_local LocalDispatchKeys local_keys
    __attribute__((tls_model("initial-exec")));

/// The keys of a call that names a device of `backend`.
WICK_API DispatchKeySet backend_keys(DispatchKey backend);

/// Whether the thread may be tracing or functionalizing, which have to know what C++ code reads.
inline bool is_recording() {
  return !(local_keys.included & (DispatchKeySet(DispatchKey::Tracer) | DispatchKey::Functionalize))
              .empty();
}
}  // namespace detail

inline DispatchKeySet dispatch_keys(DispatchKeySet of_arguments) {
  return (of_arguments | kAlwaysOnKeys | detail::local_keys.included) - detail::local_keys.excluded;
}

// The calling thread's sets. Prefer the guards below, which restore them.
WICK_API LocalDispatchKeys local_dispatch_keys();
WICK_API void set_local_dispatch_keys(LocalDispatchKeys keys);
WICK_API bool is_dispatch_key_included(DispatchKey key);
WICK_API bool is_dispatch_key_excluded(DispatchKey key);
WICK_API void set_dispatch_key_included(DispatchKey key, bool is_included);
WICK_API void set_dispatch_key_excluded(DispatchKey key, bool is_excluded);

namespace detail {

/// Takes out again only the keys that it put in, so guards nest.
template <DispatchKeySet LocalDispatchKeys::* Set>
class KeyGuard {
 public:
  explicit KeyGuard(DispatchKeySet keys) : added_(keys - local_keys.*Set) {
    local_keys.*Set = local_keys.*Set | added_;
  }
  ~KeyGuard() { local_keys.*Set = local_keys.*Set - added_; }
  KeyGuard(const KeyGuard&) = delete;
  KeyGuard(KeyGuard&&) = delete;
  KeyGuard& operator=(const KeyGuard&) = delete;
  KeyGuard& operator=(KeyGuard&&) = delete;

 private:
  DispatchKeySet added_;
};

}  // namespace detail

using IncludeDispatchKeyGuard = detail::KeyGuard<&LocalDispatchKeys::included>;
using ExcludeDispatchKeyGuard = detail::KeyGuard<&LocalDispatchKeys::excluded>;

}  // namespace wick
