// Vector loads and stores. Each is defined once for shared, global, flat, scratch and buffer
// memory.
#include "run/isa/addressing.h"
#include "run/text.h"

namespace warp::detail::run {
namespace {

/// Words that the host moves at once, since other blocks may rely on seeing all or none of them.
template <int Count>
struct words {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops these attributes from an alias in a template.
  typedef u32 whole __attribute__((vector_size(Count == 2 ? 8 : 16), aligned(1), may_alias));

  static void load(u64 address, row* to, int lane) {
    whole value;
    if constexpr (Count == 3) {
      std::memcpy(&value, pointer_to(address), 12);
    } else {
      value = *reinterpret_cast<const volatile whole*>(pointer_to(address));
    }
    for (int word = 0; word < Count; ++word) {
      to[word][lane] = value[word];
    }
  }

  static void store(u64 address, const row* from, int lane) {
    whole value{};
    for (int word = 0; word < Count; ++word) {
      value[word] = from[word][lane];
    }
    if constexpr (Count == 3) {
      std::memcpy(pointer_to(address), &value, 12);
    } else {
      *reinterpret_cast<volatile whole*>(pointer_to(address)) = value;
    }
  }

  static constexpr u32 bytes = 4 * Count;
  static constexpr int registers = Count;
};

template <>
struct words<1> {
  static void load(u64 address, row* to, int lane) {
    (*to)[lane] = read_unaligned<u32>(pointer_to(address));
  }
  static void store(u64 address, const row* from, int lane) {
    write_unaligned(pointer_to(address), (*from)[lane]);
  }

  static constexpr u32 bytes = 4;
  static constexpr int registers = 1;
};

/// A byte or 16 bits, extended to a register.
template <class T>
struct extended {
  static void load(u64 address, row* to, int lane) {
    (*to)[lane] = static_cast<u32>(i32{read_unaligned<T>(pointer_to(address))});
  }
  static void store(u64 address, const row* from, int lane) {
    write_unaligned(pointer_to(address), static_cast<T>((*from)[lane]));
  }

  static constexpr u32 bytes = sizeof(T);
};

/// The same in one half of a register.
template <class T, int Shift, bool KeepsOtherHalf>
struct in_half {
  static void load(u64 address, row* to, int lane) {
    const u32 value = static_cast<u16>(i32{read_unaligned<T>(pointer_to(address))});
    (*to)[lane] = value << Shift | (KeepsOtherHalf ? (*to)[lane] & ~(0xffffU << Shift) : 0);
  }
  static void store(u64 address, const row* from, int lane) {
    write_unaligned(pointer_to(address), static_cast<T>((*from)[lane] >> Shift));
  }

  static constexpr u32 bytes = sizeof(T);
};

template <class Body>
void each_accessing_lane(const wave& w, const lane_access& access, Body body) {
  if (access.lanes != w.all_lanes) {
    each_lane_in(access.lanes, body);
    return;
  }
  for (int first = 0, lanes = w.lanes; first < lanes; first += 8) {
    for (int lane = first; lane < first + 8; ++lane) {
      body(lane);
    }
  }
}

template <class Element>
void load_lanes(wave& w, const lane_access& access) {
  row* const rows = &w.v[access.data];
  each_accessing_lane(w, access, [&](int lane) { Element::load(access.at[lane], rows, lane); });
}

template <class Element>
void store_lanes(const wave& w, const lane_access& access) {
  const row* const rows = &w.v[access.data];
  each_accessing_lane(w, access, [&](int lane) { Element::store(access.at[lane], rows, lane); });
  access.finish();
}

/// CDNA can load straight into shared memory: at M0, and one slot further for each lane.
template <class Element>
instruction_ptr load_into_shared(assembly& line) {
  return action([from = addressing(line, 0, 0)](wave& w) {
    constexpr u32 slot_bytes = std::bit_ceil(std::max(Element::bytes, 4U));
    constexpr u32 written_bytes = std::max(Element::bytes, 4U);
    lane_access source(access_kind::load, Element::bytes, w.exec());
    from.locate(w, source);
    std::array<row, 4> values;
    each_lane_in(source.lanes,
                 [&](int lane) { Element::load(source.at[lane], values.data(), lane); });

    const u32 first = bit_field(w.s[slot::m0], 0, 18) + static_cast<u32>(from.offset());
    lane_access result(access_kind::store, written_bytes, source.lanes);
    each_lane(w.lanes, [&](long lane) { result.offsets[lane] = first + lane * slot_bytes; });
    w.owner->memory.resolve_shared(w, result, result.lanes);
    w.owner->show_access(w, result);
    each_lane_in(result.lanes, [&](int lane) {
      words<written_bytes / 4>::store(result.at[lane], values.data(), lane);
    });
    result.finish();
  });
}

template <class Element>
instruction_ptr load(assembly& line) {
  return action([from = addressing(line, 1, 0), to = line.vector_at(0)](wave& w) {
    lane_access access(access_kind::load, Element::bytes, w.exec(), to);
    from.locate(w, access);
    load_lanes<Element>(w, access);
  });
}

template <class Element>
instruction_ptr load_anywhere(assembly& line) {
  return line.take("lds") || contains(line.mnemonic(), "_lds_") ? load_into_shared<Element>(line)
                                                                : load<Element>(line);
}

/// A card with ECC on its registers cannot write half of one, and clears the other half.
template <class T, int Shift>
instruction_ptr load_half(assembly& line) {
  return line.device().sramecc ? load<in_half<T, Shift, false>>(line)
                               : load<in_half<T, Shift, true>>(line);
}

template <class Element>
instruction_ptr store(assembly& line) {
  const addressing to(line, 0, 1);
  return action([to, from = line.vector_at(to.data_position())](wave& w) {
    lane_access access(access_kind::store, Element::bytes, w.exec(), from);
    to.locate(w, access);
    store_lanes<Element>(w, access);
  });
}

/// Shared memory's two-address forms count their offsets in steps of `Stride` elements.
template <class Element, u32 Stride>
std::array<u32, 2> take_two_offsets(assembly& line) {
  const auto take = [&](const char* name) {
    return static_cast<u32>(line.take_number(name).value_or(0)) * Stride * Element::bytes;
  };
  return {take("offset0"), take("offset1")};
}

template <class Element, u32 Stride>
instruction_ptr load_two(assembly& line) {
  return action([from = addressing(line, 1, 0), to = line.vector_at(0),
                 offsets = take_two_offsets<Element, Stride>(line)](wave& w) {
    lane_access first(access_kind::load, Element::bytes, w.exec(), to);
    lane_access second(access_kind::load, Element::bytes, w.exec(), to + Element::registers);
    from.locate(w, first, offsets[0]);
    from.locate(w, second, offsets[1]);
    load_lanes<Element>(w, first);
    load_lanes<Element>(w, second);
  });
}

template <class Element, u32 Stride>
instruction_ptr store_two(assembly& line) {
  return action([to = addressing(line, 0, 2),
                 from = std::array{line.vector_at(1), line.vector_at(2)},
                 offsets = take_two_offsets<Element, Stride>(line)](wave& w) {
    for (int which = 0; which < 2; ++which) {
      lane_access access(access_kind::store, Element::bytes, w.exec(), from[which]);
      to.locate(w, access, offsets[which]);
      store_lanes<Element>(w, access);
    }
  });
}

template <int Count>
void define_words(instruction_set& set) {
  const std::string type = concat("_b", 32 * Count);
  set.add("load" + type, load_anywhere<words<Count>>);
  set.add("store" + type, store<words<Count>>);
  if constexpr (Count <= 2) {
    set.add("load_2addr" + type, load_two<words<Count>, 1>);
    set.add("load_2addr_stride64" + type, load_two<words<Count>, 64>);
    set.add("store_2addr" + type, store_two<words<Count>, 1>);
    set.add("store_2addr_stride64" + type, store_two<words<Count>, 64>);
  }
}

}  // namespace

void define_loads_and_stores(instruction_set& set) {
  define_words<1>(set);
  define_words<2>(set);
  define_words<3>(set);
  define_words<4>(set);

  set.add("load_u8", load_anywhere<extended<u8>>);
  set.add("load_i8", load_anywhere<extended<i8>>);
  set.add("load_u16", load_anywhere<extended<u16>>);
  set.add("load_i16", load_anywhere<extended<i16>>);
  set.add("store_b8", store<extended<u8>>);
  set.add("store_b16", store<extended<u16>>);

  set.add("load_d16_u8", load_half<u8, 0>);
  set.add("load_d16_i8", load_half<i8, 0>);
  set.add("load_d16_b16", load_half<u16, 0>);
  set.add("load_d16_hi_u8", load_half<u8, 16>);
  set.add("load_d16_hi_i8", load_half<i8, 16>);
  set.add("load_d16_hi_b16", load_half<u16, 16>);
  set.add("store_d16_hi_b8", store<in_half<u8, 16, true>>);
  set.add("store_d16_hi_b16", store<in_half<u16, 16, true>>);
}

}  // namespace warp::detail::run
