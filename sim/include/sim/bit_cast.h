#pragma once

namespace warpsafe_sim {

/// The bytes of `from` as a `To`, cut short or filled up with zeros.
template <class To, class From>
[[gnu::always_inline]] inline To bits_as(const From& from) {
  To to{};
  __builtin_memcpy(static_cast<void*>(&to), &from,
                   sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

}  // namespace warpsafe_sim
