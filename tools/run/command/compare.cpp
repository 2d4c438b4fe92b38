#include "run/command/compare.h"

#include <fstream>
#include <map>

#include "run/channel.h"
#include "run/command/rounding.h"
#include "run/trace.h"

namespace warp::detail::run {
namespace {

using topic = trace_record::topic;

struct writer {
  number_type type;
  finding description;
};

/// One buffer that the host got back.
struct output {
  trace_record record;
  std::streamoff position;
  std::size_t inputs_before;
};

class trace {
 public:
  explicit trace(const traced_run& run) : target(run.target), file_(run.trace, std::ios::binary) {
    const auto size = static_cast<std::streamoff>(std::filesystem::file_size(run.trace));
    for (trace_record record; file_.read(reinterpret_cast<char*>(&record), sizeof record);) {
      const std::streamoff position = file_.tellg();
      const std::streamoff end = position + static_cast<std::streamoff>(record.payload_bytes);
      if (end > size) {
        break;  // The program was killed while it wrote this.
      }
      if (record.subject == topic::writer) {
        writers[{record.process, record.id}] = {
            .type = {.kind = static_cast<number_kind>(record.kind),
                     .coarsest = static_cast<number_kind>(record.coarsest)},
            .description = decode(read(position, record.payload_bytes)).value_or(message{}).about};
      } else if (record.subject == topic::input) {
        inputs.push_back(record);
      } else {
        outputs.push_back({.record = record, .position = position, .inputs_before = inputs.size()});
      }
      file_.seekg(end);
    }
    file_.clear();
  }

  std::string read(std::streamoff position, u64 size) {
    std::string bytes(size, '\0');
    file_.seekg(position).read(bytes.data(), static_cast<std::streamsize>(size));
    return bytes;
  }

  std::string target;
  std::map<std::pair<u32, u64>, writer> writers;
  std::vector<trace_record> inputs;
  std::vector<output> outputs;

 private:
  std::ifstream file_;
};

/// An output, read into memory.
struct side {
  side(trace& whole, const output& which)
      : run(&whole), at(which), payload(whole.read(which.position, which.record.payload_bytes)) {}

  [[nodiscard]] std::string_view bytes() const {
    return std::string_view(payload).substr(0, at.record.bytes);
  }

  [[nodiscard]] u32 writer_id(u64 index) const {
    const u64 position = at.record.bytes + (at.record.offset % 4 + index) / 4 * sizeof(u32);
    return position + sizeof(u32) <= payload.size() ? read_unaligned<u32>(&payload[position])
                                                    : nobody;
  }

  /// Null unless a kernel wrote it.
  [[nodiscard]] const writer* writer_of(u64 index) const {
    const auto found = run->writers.find({at.record.process, writer_id(index)});
    return found == run->writers.end() ? nullptr : &found->second;
  }

  trace* run;
  output at;
  std::string payload;
};

number_type type_at(const side& a, const side& b, u64 index) {
  number_type type;
  for (const writer* const known : {a.writer_of(index), b.writer_of(index)}) {
    type.merge(known != nullptr ? known->type : number_type{});
  }
  return type;
}

std::optional<u64> first_difference(const side& a, const side& b, std::optional<double> tolerance) {
  const u64 size = a.bytes().size();
  std::map<std::pair<number_kind, number_kind>, rounding_judge> judges;
  for (u64 index = 0; index < size; index += 4) {
    const bool is_one_sided = std::min(a.writer_id(index), b.writer_id(index)) == nobody &&
                              std::max(a.writer_id(index), b.writer_id(index)) > the_host;
    if (is_one_sided) {
      return index;
    }
    if (a.bytes().substr(index, 4) == b.bytes().substr(index, 4)) {
      continue;
    }
    const number_type type = type_at(a, b, index);
    const auto is_of_kind = [&](u64 at) { return type_at(a, b, at).kind == type.kind; };
    const rounding_judge& judge = judges
                                      .try_emplace({type.kind, type.coarsest}, type, a.bytes(),
                                                   b.bytes(), is_of_kind, tolerance)
                                      .first->second;
    if ((a.writer_of(index) == nullptr) != (b.writer_of(index) == nullptr) ||
        !judge.is_rounding(index)) {
      return index;
    }
  }
  return std::nullopt;
}

std::optional<finding> differing_input(const side& a, const side& b) {
  for (std::size_t index = 0; index < std::min(a.at.inputs_before, b.at.inputs_before); ++index) {
    const trace_record& first = a.run->inputs[index];
    const trace_record& second = b.run->inputs[index];
    if (first.bytes != second.bytes) {
      break;  // From here on the copies do not pair up.
    }
    if (first.id != second.id) {
      return finding{
          .kind = "inputs",
          .summary = "the program sent different inputs to the two targets",
          .expected = "the same inputs, so that the results can be compared",
          .found = concat("different bytes in copy ", index + 1, " to the device, of ", first.bytes,
                          " bytes, and then different results"),
          .remedy =
              "seed the program's random numbers, and make its data independent of the wave size"};
    }
  }
  return std::nullopt;
}

/// How the other run launched the same kernel.
std::string shape_in(const trace& run, const std::string& kernel) {
  for (const auto& [id, known] : run.writers) {
    if (known.description.kernel == kernel) {
      return concat("; ", run.target, " ran ", known.description.where);
    }
  }
  return "";
}

finding describe_difference(const side& a, const side& b, u64 index, std::size_t ordinal) {
  // The better lead is the side that a cross-lane operation fed, or else that a kernel wrote.
  const auto lead_of = [&](const side& one) {
    const writer* const known = one.writer_of(index);
    if (known == nullptr) {
      return 0;
    }
    const finding& store = known->description;
    if (store.related.empty()) {
      return 1;
    }
    return (store.related.front().label == steered_by ? 2 : 3) + (store.note.empty() ? 0 : 1);
  };
  const side& lead = lead_of(b) > lead_of(a) ? b : a;
  const side& other = &lead == &a ? b : a;
  const bool is_one_sided = lead_of(other) == 0 && lead_of(lead) != 0;
  finding fault = lead_of(lead) != 0 ? lead.writer_of(index)->description : finding{};
  const std::string shapes = fault.kernel.empty() ? ""
                                                  : concat(lead.run->target, " ran ", fault.where,
                                                           shape_in(*other.run, fault.kernel));

  const number_kind kind = type_at(a, b, index).kind;
  const auto value_in = [&](const side& one) {
    return concat(describe_value(kind, one.bytes(), index), " on ", one.run->target,
                  one.writer_of(index) == nullptr ? ", where no kernel wrote it" : "");
  };
  fault.kind = "compare";
  fault.summary =
      is_one_sided ? "a result is written on " + lead.run->target + " only" : "a result differs";
  fault.where =
      concat("byte ", lead.at.record.offset + index, " of an allocation of ",
             lead.at.record.allocation_bytes, " bytes, in result ", ordinal, " that the host read");
  fault.expected = "the same on both targets, apart from rounding";
  fault.found = value_in(a) + ", and " + value_in(b);
  fault.remedy =
      "take the wave size from warpSize in the kernel, and from the device's properties on the "
      "host, never from a macro or a literal";
  if (!fault.related.empty()) {
    const report::place crossing = fault.related.front();
    std::erase_if(fault.related, [&](const report::place& other_place) {
      return other_place.file == crossing.file && other_place.line == crossing.line;
    });
    fault.related.push_back({.label = "stored", .file = fault.file, .line = fault.line});
    fault.file = crossing.file;
    fault.line = crossing.line;
    fault.inside.clear();
    fault.callers.clear();
    const bool is_steered = crossing.label == steered_by;
    fault.summary += is_steered ? ", after a choice that this cross-lane operation made"
                                : ", after this cross-lane operation";
    fault.remedy = is_steered ? "a vote, or a read of one lane, covers the whole wave: keep its "
                                "mask in 64 bits, and cut out the part for your own group of lanes"
                              : "keep lane masks in 64 bits, and make the loop bounds, width and "
                                "lane numbers of a shuffle all agree with warpSize or with one "
                                "fixed group";
  }
  if (const writer* const counterpart = other.writer_of(index);
      counterpart != nullptr && counterpart->description.kernel != fault.kernel) {
    fault.related.push_back({.label = "other",
                             .file = counterpart->description.file,
                             .line = counterpart->description.line});
  }
  fault.note += (fault.note.empty() || shapes.empty() ? "" : "; ") + shapes;
  return fault;
}

/// How many results to leave out of each run, so that two of the same size come next.
std::optional<std::pair<std::size_t, std::size_t>> next_pair(std::span<const output> a,
                                                             std::span<const output> b) {
  constexpr std::size_t furthest = 64;
  for (std::size_t distance = 0; distance < furthest; ++distance) {
    for (std::size_t in_a = 0; in_a <= distance; ++in_a) {
      const std::size_t in_b = distance - in_a;
      if (in_a < a.size() && in_b < b.size() && a[in_a].record.bytes == b[in_b].record.bytes) {
        return std::pair(in_a, in_b);
      }
    }
  }
  return std::nullopt;
}

/// A program that waits more often at one width shows other stages of its work there, so only its
/// last results can be paired. A run that was cut short has none, and keeps what it has.
void drop_unmatched_stages(trace& a, trace& b) {
  struct tally {
    int interim = 0;
    bool has_last = false;
  };
  std::map<u64, std::array<tally, 2>> by_size;
  for (const trace* const run : {&a, &b}) {
    for (const output& each : run->outputs) {
      tally& seen = by_size[each.record.bytes].at(run == &a ? 0 : 1);
      seen.has_last = each.record.subject == topic::output;
      seen.interim += seen.has_last ? 0 : 1;
    }
  }
  for (trace* const run : {&a, &b}) {
    std::erase_if(run->outputs, [&](const output& each) {
      const auto [in_a, in_b] = by_size[each.record.bytes];
      return each.record.subject == topic::interim_output && in_a.interim != in_b.interim &&
             in_a.has_last && in_b.has_last;
    });
  }
}

}  // namespace

comparison compare(const traced_run& first, const traced_run& second,
                   std::optional<double> tolerance) {
  trace a(first);
  trace b(second);
  drop_unmatched_stages(a, b);
  comparison result;
  std::span<const output> left_in_a = a.outputs;
  std::span<const output> left_in_b = b.outputs;
  while (const auto skipped = next_pair(left_in_a, left_in_b)) {
    const side one(a, left_in_a[skipped->first]);
    const side other(b, left_in_b[skipped->second]);
    left_in_a = left_in_a.subspan(skipped->first + 1);
    left_in_b = left_in_b.subspan(skipped->second + 1);
    result.unpaired += skipped->first + skipped->second;
    ++result.compared;
    if (const std::optional<u64> index = first_difference(one, other, tolerance)) {
      result.difference = differing_input(one, other)
                              .value_or(describe_difference(one, other, *index,
                                                            a.outputs.size() - left_in_a.size()));
      result.difference->target = concat(a.target, ',', b.target);
      return result;
    }
  }
  result.unpaired += left_in_a.size() + left_in_b.size();
  return result;
}

}  // namespace warp::detail::run
