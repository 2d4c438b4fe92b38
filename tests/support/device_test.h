#pragma once

#include <gtest/gtest.h>
#include <warp/buffer.h>
#include <warp/device.h>
#include <warp/dtype.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace warp {
inline void PrintTo(const target& row, std::ostream* out) { *out << row.name; }
}  // namespace warp

namespace warp::test {

constexpr dtype every_dtype[] = {dtype::fp32, dtype::fp16, dtype::bf16};

/// Ends the test with the call's message, from any depth of helper.
inline void must(const status& result) {
  if (!result.ok()) {
    throw std::runtime_error(result.message());
  }
}

inline void must(WARPSAFE_GPU(Error_t) error) { must(to_status(error, "a runtime call")); }

inline ::testing::AssertionResult fails_with(const status& result, status_code code,
                                             const std::string& words) {
  if (result.code() == code && std::string(result.message()).find(words) != std::string::npos) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << "expected code " << static_cast<int>(code) << " and '" << words << "', found code "
         << static_cast<int>(result.code()) << " and '" << result.message() << "'";
}

inline ::testing::AssertionResult refuses(const status& result, const std::string& words) {
  return fails_with(result, status_code::invalid_argument, words);
}

/// The devices that can run `row`'s code.
inline std::vector<device> devices_for(const target& row) {
  int count = 0;
  const status counted = device_count(count);
  if (counted.code() == status_code::no_device) {
    return {};
  }
  must(counted);  // A broken runtime is a failure, not a reason to skip.
  std::vector<device> found;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    device candidate{};
    must(detail::describe_device(ordinal, candidate));
    if (detail::covers(row.name, row.code, candidate.architecture)) {
      found.push_back(candidate);
    }
  }
  return found;
}

inline std::vector<device> covered_devices() {
  std::vector<device> all;
  for (const target& row : targets) {
    for (const device& found : devices_for(row)) {
      if (std::none_of(all.begin(), all.end(),
                       [&](const device& known) { return known.ordinal == found.ordinal; })) {
        all.push_back(found);
      }
    }
  }
  return all;
}

/// Runs once for each target of the build, on a matching device, and is skipped without one.
class device_test : public ::testing::TestWithParam<target> {
 protected:
  void SetUp() override {
    const std::vector<device> found = devices_for(GetParam());
    if (found.empty()) {
      GTEST_SKIP() << "no device runs " << GetParam().name;
    }
    device_ = found.front();
    must(set_device(device_.ordinal));
  }

  device device_{};
};

inline std::string target_label(const ::testing::TestParamInfo<target>& info) {
  std::string label = info.param.name;
  for (char& letter : label) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) {
      letter = letter == '+' ? 'P' : '_';
    }
  }
  return label;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name classes.
#define WARPSAFE_SUITE(suite, fixture)                                    \
  class suite : public fixture {};                                        \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::ValuesIn(::warp::targets), \
                           ::warp::test::target_label)
// NOLINTEND(bugprone-macro-parentheses)

/// An array `offset` elements into an allocation that ends where the array ends, so that ASan and
/// compute-sanitizer see any read past it.
template <class T>
class device_array {
 public:
  explicit device_array(const std::vector<T>& values, int offset = 0) : offset_(offset) {
    assign(values);
  }

  void assign(const std::vector<T>& values) {
    std::vector<T> padded(offset_);
    padded.insert(padded.end(), values.begin(), values.end());
    must(memory_.upload(padded));
  }

  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values;
    must(memory_.download(values));
    return {values.begin() + offset_, values.end()};
  }

  [[nodiscard]] T* data() { return memory_.data() + offset_; }
  [[nodiscard]] std::int64_t size() const { return memory_.size() - offset_; }

 private:
  int offset_;
  buffer<T> memory_;
};

class side_stream {
 public:
  side_stream() { must(WARPSAFE_GPU(StreamCreate)(&stream_)); }
  side_stream(const side_stream&) = delete;
  side_stream& operator=(const side_stream&) = delete;
  ~side_stream() { EXPECT_EQ(WARPSAFE_GPU(StreamDestroy)(stream_), WARPSAFE_GPU(Success)); }

  operator stream_t() const { return stream_; }

 private:
  stream_t stream_ = nullptr;
};

/// Captures in the strictest mode, in which an allocation or a synchronisation is an error.
class graph {
 public:
  explicit graph(const std::function<status(stream_t)>& enqueue) {
    must(WARPSAFE_GPU(StreamBeginCapture)(stream_, WARPSAFE_GPU(StreamCaptureModeGlobal)));
    const status enqueued = enqueue(stream_);
    WARPSAFE_GPU(Graph_t) captured = nullptr;
    must(WARPSAFE_GPU(StreamEndCapture)(stream_, &captured));
    must(enqueued);
    must(WARPSAFE_GPU(GraphInstantiateWithFlags)(&executable_, captured, 0));
    must(WARPSAFE_GPU(GraphDestroy)(captured));
  }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() { EXPECT_EQ(WARPSAFE_GPU(GraphExecDestroy)(executable_), WARPSAFE_GPU(Success)); }

  void replay() {
    must(WARPSAFE_GPU(GraphLaunch)(executable_, stream_));
    must(synchronize(stream_));
  }

 private:
  side_stream stream_;
  WARPSAFE_GPU(GraphExec_t) executable_ = nullptr;
};

}  // namespace warp::test
