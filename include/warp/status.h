#pragma once

#include <cstdarg>
#include <cstdint>
#include <cstdio>

namespace warp {

enum class status_code : std::uint8_t {
  ok,
  invalid_argument,    ///< The message names the argument. Nothing was launched.
  no_device,           ///< The runtime found no GPU, or no driver.
  unsupported_device,  ///< The build holds no code for the current device.
  limit_exceeded,      ///< The launch is beyond the device's limits.
  runtime_error,       ///< CUDA, HIP or the simulator refused a call.
};

/// The outcome of a call, with its message. Making or copying one never allocates.
class [[nodiscard]] status {
 public:
  status() { message_[0] = '\0'; }

  // NOLINTNEXTLINE(modernize-avoid-variadic-functions): only this form has its format checked.
  [[gnu::format(printf, 2, 3)]] static status failure(status_code code, const char* format, ...) {
    status result;
    result.code_ = code;
    std::va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(result.message_, sizeof result.message_, format, arguments);
    va_end(arguments);
    return result;
  }

  [[nodiscard]] bool ok() const { return code_ == status_code::ok; }
  [[nodiscard]] status_code code() const { return code_; }
  /// Empty on success.
  [[nodiscard]] const char* message() const { return message_; }

 private:
  status_code code_ = status_code::ok;
  char message_[511];
};

}  // namespace warp

/// Returns the status of a call from the enclosing function, if the call failed.
#define WARPSAFE_TRY(...)                                                        \
  do {                                                                           \
    if (::warp::status warpsafe_status = (__VA_ARGS__); !warpsafe_status.ok()) { \
      return warpsafe_status;                                                    \
    }                                                                            \
  } while (false)
