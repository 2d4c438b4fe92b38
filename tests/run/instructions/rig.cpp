#include "rig.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <regex>

#include "run/machine/block.h"
#include "run/machine/code_object.h"
#include "run/text.h"

namespace warp::test {
namespace {

struct spelling {
  const instruction_case* source;
  std::string text;
};

std::string replaced(std::string text, std::string_view part, std::string_view with) {
  while (replace_first(text, part, with)) {
  }
  return text;
}

std::vector<spelling> spellings_of(const std::vector<instruction_case>& cases,
                                   const chip_family& chips) {
  const int lanes = chips.lanes;
  std::vector<spelling> all;
  for (const instruction_case& entry : cases) {
    if (chips.isa > entry.last_generation) {
      continue;
    }
    const std::string alternatives = replaced(entry.text, " | ", "\n");
    for (const std::string_view alternative : split(alternatives, "\n")) {
      const std::string text =
          replaced(replaced(std::string(alternative), "VCC", lanes == 64 ? "vcc" : "vcc_lo"),
                   "MASK", lanes == 64 ? "s[20:21]" : "s20");
      all.push_back({.source = &entry, .text = text});
      if (contains(text, ".l")) {  // Only some assemblers name a register's low half.
        all.push_back({.source = &entry, .text = replaced(text, ".l", "")});
      }
    }
  }
  return all;
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// Gives the linked code of the spellings, after dropping those that the assembler refuses.
std::string assemble(std::vector<spelling>& spellings, const target& device) {
  const std::filesystem::path folder = concat(::testing::TempDir(), "warpsafe-rig-", getpid());
  std::filesystem::create_directories(folder);
  const std::string command = concat(
      "cd ", folder, " && ", std::filesystem::path(WARPSAFE_ASSEMBLER),
      " -target amdgcn-amd-amdhsa -mcpu=", device.chip, " -nogpulib cases.s -o cases.so 2>log");
  for (;;) {
    std::vector<std::size_t> case_of_line{0};
    std::ofstream source(folder / "cases.s");
    for (std::size_t index = 0; index < spellings.size(); ++index) {
      const std::string text =
          concat(".globl case", index, ";case", index, ":;", spellings[index].text, ";s_endpgm");
      for (const std::string_view line : split(text, ";")) {
        source << line << '\n';
        case_of_line.push_back(index);
      }
    }
    source.close();
    if (std::system(command.c_str()) == 0) {  // NOLINT(bugprone-command-processor)
      break;
    }
    const std::string log = read_file(folder / "log");
    const std::regex error(R"(cases\.s:(\d+):\d+: error)");
    for (std::sregex_iterator found(log.begin(), log.end(), error); found != std::sregex_iterator();
         ++found) {
      spellings[case_of_line.at(std::stoul((*found)[1]))].source = nullptr;
    }
    if (std::erase_if(spellings, [](const spelling& entry) { return entry.source == nullptr; }) ==
        0) {
      throw std::runtime_error("the assembler failed: " + log);
    }
  }
  std::string code = read_file(folder / "cases.so");
  std::filesystem::remove_all(folder);
  return code;
}

template <class Cells>
void compare(std::string& differences, const std::string& name, const Cells& expected,
             const Cells& actual) {
  const auto [want, got] = std::ranges::mismatch(expected, actual);
  if (want != expected.end()) {
    differences += concat(' ', name, '[', want - expected.begin(), "]: expected ", hex{*want},
                          ", found ", hex{*got}, ';');
  }
}

std::string differences(const state& before, const state& expected, const state& actual) {
  std::string text;
  for (std::size_t index = 0; index < expected.v.size() && text.empty(); ++index) {
    if (expected.v[index] != actual.v[index]) {
      compare(text, concat('v', index), expected.v[index], actual.v[index]);
      const auto lane =
          static_cast<int>(std::ranges::mismatch(expected.v[index], actual.v[index]).in1 -
                           expected.v[index].begin());
      text += concat(" v[2:7] held ", hex{before.v64(2, lane)}, ' ', hex{before.v64(4, lane)}, ' ',
                     hex{before.v64(6, lane)}, ';');
    }
  }
  const auto flags = [](const state& from) {
    return std::array<u64, 4>{from.vcc, from.exec, from.m0, from.scc ? 1U : 0U};
  };
  compare(text, "s", expected.s, actual.s);
  compare(text, "vcc, exec, m0, scc", flags(expected), flags(actual));
  compare(text, "global", expected.global, actual.global);
  compare(text, "shared", expected.shared, actual.shared);
  compare(text, "stack", expected.stack, actual.stack);
  return text;
}

}  // namespace

std::vector<instruction_case>& all_cases() { return immortal<std::vector<instruction_case>>(); }

struct rig::parts final : listener {
  parts(const std::string& chip, const std::vector<instruction_case>& cases)
      : device(parse_targets(chip).front()),
        decoding(device),
        spellings(spellings_of(cases, *device.family)),
        code(std::make_shared<std::string>(assemble(spellings, device)), decoding, {}),
        global(device_memory().allocate(memory_bytes, allocation::origin::pool)) {}
  ~parts() override { device_memory().release(global); }

  void report(const finding& fault) override { throw detail::report::refusal(fault); }
  void caution(const std::string& /*text*/) override {}
  void interrupt() override {}
  void progress(const launch& /*work*/, u64 /*blocks_started*/) override {}
  bool has_been_idle(std::chrono::seconds /*time*/) override { return false; }
  void new_writer(u32 /*id*/, number_type /*type*/, const finding& /*description*/) override {}

  [[nodiscard]] u64 address_of_case(std::size_t index) const {
    return code.symbols().at(concat("case", index)).address;
  }

  [[nodiscard]] state random_state(noise& random) const {
    state made{
        .device = &device, .lanes = device.family->lanes, .global_address = address_of(global)};
    const auto fill = [&](auto& cells) { std::ranges::generate(cells, std::ref(random)); };
    std::ranges::for_each(made.v, fill);
    fill(made.s);
    fill(made.global);
    fill(made.shared);
    fill(made.stack);
    return made;
  }

  state execute(u64 entry, const state& before) {
    kernel running{.name = "case", .entry = entry, .code = &code};
    running.descriptor.properties = before.lanes == 32 ? 1 << kernel_descriptor::wave32 : 0;
    running.descriptor.resources1 = 0xf << 16 | 1 << 21 | 1 << 23;  // As HIP's kernels have.
    const extent threads{static_cast<u32>(before.lanes), 1, 1};
    const launch work{.code = &running,
                      .device = &device,
                      .host = this,
                      .grid_threads = threads,
                      .block_threads = threads,
                      .shared_bytes = memory_bytes,
                      .scratch_bytes = stack_bytes};
    one_block.start_launch(work);
    one_block.start(0);
    wave& w = one_block.wave_at(0);

    state after = before;
    const auto exchange = [&](auto copy) {
      copy(after.v.data(), w.v.data(), sizeof after.v);
      copy(after.s.data(), w.s.data(), sizeof after.s);
      copy(&after.vcc, &w.s[slot::vcc], 8);
      copy(&after.exec, &w.s[slot::exec], 8);
      copy(&after.m0, &w.s[slot::m0], 4);
      copy(&after.scc, &w.s[slot::scc], 1);
      copy(after.global.data(), global, memory_bytes);
      copy(after.shared.data(), one_block.memory.shared().data(), memory_bytes);
      copy(after.stack.data(), w.scratch.data(), w.scratch.size());
    };
    exchange(
        [](void* ours, void* machines, std::size_t size) { std::memcpy(machines, ours, size); });
    while (one_block.run_slice() != block::outcome::ended) {
    }
    exchange(
        [](void* ours, void* machines, std::size_t size) { std::memcpy(ours, machines, size); });
    return after;
  }

  std::string run_case(std::size_t index, const state& background) {
    const instruction_case& entry = *spellings[index].source;
    noise random(index);
    for (int trial = 0; trial < entry.trials; ++trial) {
      state before = background;
      before.exec = (trial % 2 == 0 ? ~u64{0} : random()) & before.all_lanes();
      before.vcc = random() & before.all_lanes();
      before.scc = random() % 2 == 0;
      before.set_s64(20, random());
      if (entry.prepare) {
        entry.prepare(before, random);
      }
      const state actual = execute(address_of_case(index), before);
      state expected = before;
      entry.expect(expected, actual);
      if (std::string text = differences(before, expected, actual); !text.empty()) {
        return text;
      }
    }
    return "";
  }

  target device;
  decoder decoding;
  std::vector<spelling> spellings;
  code_object code;
  void* global;
  block one_block;
};

rig::rig(const std::string& chip, const std::vector<instruction_case>& cases)
    : parts_(std::make_unique<parts>(chip, cases)) {}
rig::~rig() = default;

std::vector<std::string> rig::run() {
  noise random(1);
  const state background = parts_->random_state(random);
  std::vector<std::string> failures;
  for (std::size_t index = 0; index < parts_->spellings.size(); ++index) {
    std::string problem;
    try {
      problem = parts_->run_case(index, background);
    } catch (const detail::report::refusal& reason) {
      problem = concat(' ', reason.what());
    }
    if (!problem.empty()) {
      failures.push_back(parts_->spellings[index].text + ':' + problem);
    }
  }
  return failures;
}

std::set<const instruction_case*> rig::accepted() const {
  std::set<const instruction_case*> cases;
  for (const spelling& entry : parts_->spellings) {
    cases.insert(entry.source);
  }
  return cases;
}

std::set<std::string> rig::operations_used() const {
  std::set<std::string> names;
  for (std::size_t index = 0; index < parts_->spellings.size(); ++index) {
    u64 address = parts_->address_of_case(index);
    for (std::size_t left = split(parts_->spellings[index].text, ";").size(); left != 0; --left) {
      const disassembler::line line = parts_->decoding.text.decode(address, address + 20);
      names.insert(operation_name(line.text.substr(0, line.text.find(' '))));
      address += line.size;
    }
  }
  return names;
}

std::vector<std::string> rig::operations_defined() const {
  return parts_->decoding.meanings.operations();
}

}  // namespace warp::test
