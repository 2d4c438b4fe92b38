// ASan's interface, declared weak: each name is null unless the program has ASan, so a simulator
// built without it still serves kernels built with it.
#pragma once

#include <cstddef>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom,
                                                  std::size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_bottom,
                                                   std::size_t* old_size);
[[gnu::weak]] void __sanitizer_symbolize_pc(void* pc, const char* format, char* text,
                                            std::size_t size);
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* start, std::size_t size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* start, std::size_t size);
[[gnu::weak]] void* __asan_region_is_poisoned(void* start, std::size_t size);
[[gnu::weak]] void __asan_report_error(void* pc, const void* frame, const void* stack,
                                       void* address, int is_write, std::size_t size);
[[gnu::weak]] void __asan_set_error_report_callback(void (*callback)(const char* report));
[[gnu::weak]] void* __asan_get_report_address();
[[gnu::weak]] void* __asan_get_report_pc();
}
// NOLINTEND(bugprone-reserved-identifier)

namespace warpsafe_sim {

inline bool has_asan() { return __asan_poison_memory_region != nullptr; }

}  // namespace warpsafe_sim
