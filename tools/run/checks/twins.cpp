#include "run/checks/twins.h"

#include "run/machine/lanes.h"

namespace warp::detail::run {
namespace {

bool is_indexed(const wave& w, const footprint& touches) {
  return touches.is_indexed || (w.mode.departures() & mode_register::indexes_registers) != 0;
}

template <class Visit>
void each_vector(const wave& w, Visit visit) {
  const footprint& touches = w.current->touches;
  for (const footprint::registers& range : touches.operands) {
    const int end = is_indexed(w, touches) ? spare_register + 1 : range.first + range.count;
    for (int index = range.first; index < end && range.is_vector; ++index) {
      visit(index);
    }
  }
}

}  // namespace

void twins::forget() {
  if (has_any_) {
    differing_lanes_.fill(0);
    differing_scalars_.reset();
    differing_vectors_ = 0;
    has_any_ = false;
  }
}

bool twins::affect_registers(const wave& w, const footprint& touches) const {
  if (touches.does == footprint::role::other_control) {
    return false;
  }
  if ((differing_scalars_ & touches.scalars).any() || is_indexed(w, touches)) {
    return true;
  }
  lane_mask any = 0;
  each_vector(w, [&](int index) { any |= differing_lanes_[index]; });
  return any != 0;
}

const wave& twins::execute(const wave& w, int twin) {
  if (!copies_[twin]) {
    copies_[twin] = std::make_unique_for_overwrite<wave>();
  }
  wave& copy = *copies_[twin];
  const bool keeps_own = twin != mirror;
  if (keeps_own && differing_scalars_.any()) {
    for (int index = 0; index < slot::count; ++index) {
      copy.s[index] = differing_scalars_[index] ? copy.s[index] : w.s[index];
    }
  } else {
    copy.s = w.s;
  }
  each_vector(w, [&](int index) {
    if (!keeps_own || differing_lanes_[index] == 0) {
      std::memcpy(&copy.v[index], &w.v[index], w.lanes * sizeof(u32));
    }
  });
  copy.lanes = w.lanes;
  copy.all_lanes = w.all_lanes;
  copy.pc = w.pc;
  copy.current = w.current;
  copy.mode = w.mode;
  copy.owner = w.owner;
  copy.index = w.index;
  copy.scratch = w.scratch;
  copy.twin = twin;
  copy.return_addresses.clear();
  w.current->execute(copy);
  return copy;
}

void twins::compare(const wave& w, origin_id origin) {
  const auto copies = std::span(copies_).first<twin_count>();
  each_vector(w, [&](int index) {
    const lane_mask now = lanes_where(w.lanes, [&](long lane) {
      return ((copies[0]->v[index][lane] ^ w.v[index][lane]) |
              (copies[1]->v[index][lane] ^ w.v[index][lane]) |
              (copies[2]->v[index][lane] ^ w.v[index][lane])) != 0;
    });
    const auto is_result = [&](const footprint::registers& range) {
      return range.is_result && range.is_vector && index >= range.first &&
             index < range.first + range.count;
    };
    if ((now & ~differing_lanes_[index]) != 0 ||
        ((now & w.exec()) != 0 && std::ranges::any_of(w.current->touches.operands, is_result))) {
      vector_origins_[index] = origin;
    }
    differing_vectors_ +=
        static_cast<int>(now != 0) - static_cast<int>(differing_lanes_[index] != 0);
    differing_lanes_[index] = now;
  });

  const auto differs = [&](int index) {
    return std::ranges::any_of(copies,
                               [&](const auto& copy) { return copy->s[index] != w.s[index]; });
  };
  const bool are_all_same = std::ranges::all_of(copies, [&](const auto& copy) {
    return std::memcmp(copy->s.data(), w.s.data(), slot::discard * sizeof(u32)) == 0;
  });
  if (are_all_same) {
    differing_scalars_.reset();
  }
  for (int index = 0; index < slot::discard && !are_all_same; ++index) {
    const bool now = differs(index);
    scalar_origins_[index] = now && !differing_scalars_[index] ? origin : scalar_origins_[index];
    differing_scalars_[index] = now;
  }
  has_any_ = differing_vectors_ != 0 || differing_scalars_.any();
}

origin_id twins::origin(const wave& w, lane_mask lanes) const {
  const footprint& touches = w.current->touches;
  int best_rank = 0;
  origin_id best = 0;
  const auto consider = [&](int rank, origin_id id) {
    best = rank > best_rank ? id : best;
    best_rank = std::max(rank, best_rank);
  };
  for (const footprint::registers& range : touches.operands) {
    for (int index = range.first; index < range.first + range.count && range.is_vector; ++index) {
      if (differing_lanes_[index] != 0) {
        consider(1 + ((differing_lanes_[index] & lanes) != 0 ? 3 : 0) + (range.is_result ? 0 : 1),
                 vector_origins_[index]);
      }
    }
  }
  const std::bitset<slot::count> scalars = differing_scalars_ & touches.scalars;
  for (int index = 0; index < slot::count && scalars.any(); ++index) {
    if (scalars[index]) {
      consider(3, scalar_origins_[index]);
    }
  }
  return best;
}

bool twins::has_differing_source(const wave& w) const {
  return std::ranges::any_of(w.current->touches.operands, [&](const footprint::registers& range) {
    bool differs = false;
    for (int index = range.first;
         index < range.first + range.count && !range.is_vector && !range.is_result; ++index) {
      differs |= differing_scalars_[index];
    }
    return differs;
  });
}

void twins::forget_results(const wave& w) {
  for (const footprint::registers& range : w.current->touches.operands) {
    for (int index = range.first; index < range.first + range.count && range.is_result; ++index) {
      if (!range.is_vector) {
        differing_scalars_.reset(index);
        continue;
      }
      for (int twin = 0; twin < twin_count; ++twin) {
        copy_lanes(copies_[twin]->v[index], w.v[index], w.exec(), w.lanes);
      }
    }
  }
}

}  // namespace warp::detail::run
