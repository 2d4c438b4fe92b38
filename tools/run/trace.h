// What --compare records of one run: all that the host sends to a device, and all that it gets
// back. Launches are not recorded, since a program may rightly pick other kernels at another width.
#pragma once

#include "run/base.h"

namespace warp::detail::run {

// What last wrote a word of device memory. Larger numbers are stores in kernels.
constexpr u32 nobody = 0;
constexpr u32 the_host = 1;

// The labels of the places in a writer's description. One of the first two comes first.
constexpr const char* fed_by = "fed by";
constexpr const char* steered_by = "steered by";
constexpr const char* last_fed_by = "last";

struct trace_record {
  enum class topic : u32 {  // NOLINT(performance-enum-size): the record has no padding.
    writer,                 ///< Followed by an encoded message that describes store number `id`.
    input,                  ///< `id` is a hash of the bytes.
    output,  ///< Followed by the bytes, and then by the writer of each word that they touch.
    interim_output,  ///< The same, for host memory that the program has yet to free.
  };

  topic subject = topic::writer;
  u32 process = 0;
  u64 id = 0;
  u32 kind = 0;  ///< This and the next are a writer's number_type.
  u32 coarsest = 0;
  u64 bytes = 0;
  u64 offset = 0;  ///< In the allocation.
  u64 allocation_bytes = 0;
  u64 payload_bytes = 0;
};

}  // namespace warp::detail::run
