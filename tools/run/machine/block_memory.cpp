#include "run/machine/block_memory.h"

#include "run/machine/apertures.h"
#include "run/machine/faults.h"

namespace warp::detail::run {
namespace {

std::string describe(access_kind kind) {
  constexpr std::array names{"a load", "a store", "an atomic operation"};
  return names.at(static_cast<std::size_t>(kind));
}

u32 bytes_within(u64 offset, u64 size) {
  return offset < size ? static_cast<u32>(size - offset) : 0;
}

}  // namespace

lane_mask lanes_past(const row& offsets, u64 size, u32 bytes, int lanes) {
  if (size < bytes) {
    return ~lane_mask{0};
  }
  const auto last = static_cast<u32>(size - bytes);
  return lanes_where(lanes, [&](long lane) { return offsets[lane] > last; });
}

void copy_at_once(void* to, u64 address, u32 bytes) {
  using sixteen [[gnu::vector_size(16), gnu::may_alias]] = u8;
  if (bytes == 16 && address % 16 == 0) {
    write_unaligned(to, sixteen{*pointer_to<const volatile sixteen>(address)});
  } else if (bytes == 8 && address % 8 == 0) {
    write_unaligned(to, u64{*pointer_to<const volatile u64>(address)});
  } else {
    std::memcpy(to, pointer_to(address), bytes);
  }
}

void lane_access::cut_short(int lane, u64 real, u32 valid) {
  stand_in& copy = stand_ins_[lane];
  copy = {.bytes = {}, .real = real, .valid = valid};
  cut_ |= lane_mask{1} << lane;
  dropped |= static_cast<lane_mask>(valid == 0) << lane;
  if (valid != 0) {
    std::memcpy(copy.bytes.data(), pointer_to(real), valid);
    shortened_ |= lane_mask{1} << lane;
  }
  at[lane] = address_of(copy.bytes.data());
}

void lane_access::write_back() const {
  each_lane_in(shortened_, [&](int lane) {
    const stand_in& copy = stand_ins_[lane];
    std::memcpy(pointer_to(copy.real), copy.bytes.data(), copy.valid);
  });
}

void block_memory::start_launch(const launch& work) {
  work_ = &work;
  counts = {};
  has_seen_host_memory = false;
  recent_ = {};
  // The hardware hands out whole granules, and a kernel can use all that it was given.
  shared_.resize(round_up(work.shared_bytes, work.device->family->shared_granule));
}

const allocation* block_memory::allocation_at(u64 address) {
  for (const allocation& known : recent_) {
    if (known.holds(address)) {
      return &known;
    }
  }
  const std::optional<allocation> found = device_memory().find(address);
  if (!found) {
    return nullptr;
  }
  oldest_ = (oldest_ + 1) % recent_.size();
  return &(recent_[oldest_] = *found);
}

std::span<u32> block_memory::writers_at(u64 address, u32 bytes) {
  const allocation* const found = allocation_at(address);
  return found != nullptr ? found->writers_at(address, bytes) : std::span<u32>();
}

void block_memory::set_writer(u64 address, u32 bytes, u32 writer) {
  const allocation* const found = allocation_at(address);
  if (found != nullptr && found->writers != nullptr) {
    std::ranges::fill(found->writers_at(address, bytes), writer);
    if (found->has_news().load() == 0) {  // A store for every lane would make the cores contend.
      found->has_news().store(1);
    }
  }
}

u32 block_memory::allocated_bytes(u64 address, u32 bytes) {
  u64 reached = address;
  while (reached - address < bytes) {  // Mappings may adjoin.
    const allocation* const found = allocation_at(reached);
    if (found == nullptr) {
      return static_cast<u32>(reached - address);
    }
    reached = found->begin + found->size;
  }
  return bytes;
}

void block_memory::resolve_global(wave& w, lane_access& access, lane_mask lanes) {
  if (lanes == 0) {
    return;
  }
  const u64 first = access.at[std::countr_zero(lanes)];
  const allocation* const usual = first < shared_aperture ? allocation_at(first) : nullptr;
  lane_mask stray = lanes;
  if (usual != nullptr && usual->size >= access.bytes) {
    has_seen_host_memory |= usual->is_on_host && usual->from != allocation::origin::runtime;
    const u64 begin = usual->begin;
    const u64 last = usual->size - access.bytes;
    stray &= lanes_where(w.lanes, [&](long lane) { return access.at[lane] - begin > last; });
  }
  (access.kind == access_kind::load ? counts.bytes_loaded : counts.bytes_stored) +=
      u64{access.bytes} * std::popcount(lanes & ~stray);
  if (stray != 0) {
    resolve_stray(w, access, stray);
  }
}

void block_memory::resolve_stray(wave& w, lane_access& access, lane_mask lanes) {
  const auto in = [&](u64 aperture) {
    return lanes & lanes_where(w.lanes, [&](long lane) {
             return is_in_aperture(access.at[lane], aperture);
           });
  };
  const lane_mask shared = in(shared_aperture);
  const lane_mask stack = in(private_aperture);
  each_lane(w.lanes, [&](long lane) { access.offsets[lane] = static_cast<u32>(access.at[lane]); });
  if (shared != 0) {
    resolve_shared(w, access, shared);
  }
  if (stack != 0) {
    resolve_stack(w, access, stack);
  }
  each_lane_in(lanes & ~shared & ~stack, [&](int lane) {
    const u64 address = access.at[lane];
    const u32 valid = allocated_bytes(address, access.bytes);
    (access.kind == access_kind::load ? counts.bytes_loaded : counts.bytes_stored) += valid;
    if (valid < access.bytes) {
      access.outside |= lane_mask{1} << lane;
      report_outside(w, lane, access.kind, address, access.bytes);
      access.cut_short(lane, address, valid);
    }
  });
}

void block_memory::resolve_shared(wave& w, lane_access& access, lane_mask lanes) {
  const row& offsets = access.offsets;
  access.in_shared |= lanes;
  const u64 base = address_of(shared_.data());
  if (lanes == access.lanes) {
    each_lane(w.lanes, [&](long lane) { access.at[lane] = base + offsets[lane]; });
  } else {
    each_lane_in(lanes, [&](int lane) { access.at[lane] = base + offsets[lane]; });
  }
  // The hardware gives zero for a load past the end, and drops a store.
  each_lane_in(lanes & lanes_past(offsets, shared_.size(), access.bytes, w.lanes), [&](int lane) {
    access.cut_short(lane, access.at[lane], bytes_within(offsets[lane], shared_.size()));
  });
}

void block_memory::resolve_stack(wave& w, lane_access& access, lane_mask lanes) {
  const row& offsets = access.offsets;
  access.in_stack |= lanes;
  const u64 size = work_->scratch_bytes;
  const u64 base = address_of(w.scratch.data());
  each_lane_in(lanes, [&](int lane) { access.at[lane] = base + lane * size + offsets[lane]; });
  each_lane_in(lanes & lanes_past(offsets, size, access.bytes, w.lanes), [&](int lane) {
    access.outside |= lane_mask{1} << lane;
    report_fault(w, lane, "stack", [&] {
      return finding{
          .summary = describe(access.kind) + " outside the thread's stack",
          .expected = concat("an offset within its ", size, " bytes"),
          .found = concat(access.bytes, " bytes at offset ", static_cast<i32>(offsets[lane])),
          .remedy =
              "check the index of a local array; for deep recursion, raise hipLimitStackSize"};
    });
    access.cut_short(lane, access.at[lane], bytes_within(offsets[lane], size));
  });
}

void block_memory::read_uniform(wave& w, u64 address, u32 bytes, void* to) {
  const u32 valid = allocated_bytes(address, bytes);
  counts.bytes_loaded += valid;
  if (valid < bytes) [[unlikely]] {
    std::memset(to, 0, bytes);
  }
  if (valid != 0) {
    std::memcpy(to, pointer_to(address), valid);
  } else if (w.exec() != 0) {  // A short branch with no active lane is run rather than skipped.
    report_outside(w, std::countr_zero(w.exec()), access_kind::load, address, bytes);
  }
}

void block_memory::report_outside(wave& w, int lane, access_kind kind, u64 address, u32 bytes) {
  report_fault(w, lane, "memory", [&] {
    finding fault{.summary = describe(kind) + " outside device memory",
                  .expected = "an address inside an allocation",
                  .found = concat(bytes, " bytes at ", hex{address}, ", near no allocation"),
                  .remedy = "check that the pointer is to device memory that has not been freed"};
    if (const std::optional<allocation> meant = device_memory().nearest(address)) {
      fault.found = concat(bytes, " bytes at offset ", static_cast<i64>(address - meant->begin),
                           " of an allocation of ", meant->size, " bytes");
      fault.remedy =
          "check the index against the size; an index or grid derived from a wave size must use "
          "the device's";
    }
    return fault;
  });
}

}  // namespace warp::detail::run
