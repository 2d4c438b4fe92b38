// Branches, calls, barriers, traps, and instructions that only affect timing.
#include <atomic>

#include "run/isa/scalar.h"
#include "run/machine/block.h"

namespace warp::detail::run {
namespace {

u64 branch_target(const assembly& line) {
  return line.end() + 4 * i64{static_cast<i16>(line.immediate())};
}

template <class Condition>
void branch(instruction_set& set, const std::string& name, Condition /*stateless*/) {
  set.add(name, [](assembly& line) {
    return control(
        [target = branch_target(line)](wave& w) { w.pc = Condition{}(w) ? target : w.pc; });
  });
}

/// Calls are remembered so that a report can say where a function was called from.
void call(wave& w, int link_register, u64 target) {
  w.return_addresses.push_back(w.pc);
  w.write_pair(link_register, w.pc);
  w.pc = target;
}

void define_jumps(instruction_set& set) {
  branch(set, "s_branch", [](const wave&) { return true; });
  branch(set, "s_cbranch_scc0", [](const wave& w) { return !w.scc(); });
  branch(set, "s_cbranch_scc1", [](const wave& w) { return w.scc(); });
  branch(set, "s_cbranch_vccz", [](const wave& w) { return w.read_mask(slot::vcc) == 0; });
  branch(set, "s_cbranch_vccnz", [](const wave& w) { return w.read_mask(slot::vcc) != 0; });
  branch(set, "s_cbranch_execz", [](const wave& w) { return w.exec() == 0; });
  branch(set, "s_cbranch_execnz", [](const wave& w) { return w.exec() != 0; });

  set.add("s_getpc_b64", [](assembly& line) {
    return action(
        [to = line.scalar_result_at(0), next = line.end()](wave& w) { w.write_pair(to, next); });
  });
  set.add("s_setpc_b64", [](assembly& line) {
    return control([target = scalar_source::of(line.at(0), type_of<u64>())](wave& w) {
      w.pc = target.read<u64>(w);
      if (!w.return_addresses.empty() && w.return_addresses.back() == w.pc) {
        w.return_addresses.pop_back();
      }
    });
  });
  set.add("s_swappc_b64", [](assembly& line) {
    return control([bound = bind_scalar_operands(line, true, {type_of<u64>()}, {})](wave& w) {
      call(w, bound.result, bound.sources[0].read<u64>(w));
    });
  });
  set.add("s_call_b64", [](assembly& line) {
    return control([link = line.scalar_result_at(0), target = branch_target(line)](wave& w) {
      call(w, link, target);
    });
  });
}

void expect_block_barrier(const assembly& line) {
  if (line.at(0).kind != operand::form::integer || static_cast<i16>(line.at(0).integer) != -1) {
    throw not_modelled("a barrier other than the block's own");
  }
}

void define_waiting(instruction_set& set) {
  set.add("s_endpgm", [](assembly&) { return control([](wave& w) { w.owner->end_wave(w); }); });
  set.add("s_sleep",
          [](assembly&) { return control([](wave& w) { w.state = wave_state::sleeping; }); });
  set.add("s_barrier", [](assembly&) {
    return control([](wave& w) {
      w.owner->signal_barrier(w);
      w.state = wave_state::at_barrier;
    });
  });
  set.add("s_barrier_signal", [](assembly& line) {
    expect_block_barrier(line);
    return action([](wave& w) { w.owner->signal_barrier(w); });
  });
  set.add("s_barrier_wait", [](assembly& line) {
    expect_block_barrier(line);
    return control([](wave& w) { w.state = wave_state::at_barrier; });
  });
}

/// A barrier for one wave of each block, which gfx90a and gfx10 use in a cooperative launch. Its
/// operand is the number of waves, less one.
instruction_ptr grid_barrier(assembly& line) {
  line.take("gds");
  return control([others = line.vector_at(0)](wave& w) {
    std::atomic<u64>& arrivals = w.owner->work().arrivals_at_grid_barrier;
    if (w.awaited_arrivals == 0) {
      const u64 waves = u64{w.v[others][std::countr_zero(w.exec()) % max_lanes]} + 1;
      w.awaited_arrivals = round_up(++arrivals, waves);
    }
    if (arrivals >= w.awaited_arrivals) {
      w.awaited_arrivals = 0;
    } else {
      w.pc = w.current->address;
      w.state = wave_state::sleeping;
      w.has_polled = true;  // Only another block can release it.
    }
  });
}

instruction_ptr trap(assembly& line) {
  constexpr u32 breakpoint = 3;  // ROCm's trap handler returns at once if no debugger is attached.
  if (line.immediate() == breakpoint) {
    return nullptr;
  }
  return control([](wave& w) { block::trap(w); });
}

instruction_ptr send_message(assembly& line) {
  constexpr u32 interrupt = 1;
  constexpr u32 release_registers = 3;  // From gfx11, just before the wave ends.
  line.take_all();
  if (line.immediate() == interrupt) {
    return action([](wave& w) { w.owner->interrupt_host(); });
  }
  if (line.immediate() == release_registers && line.device().family->isa >= generation::gfx11) {
    return nullptr;
  }
  throw not_modelled("this message");
}

}  // namespace

void define_control(instruction_set& set) {
  define_jumps(set);
  define_waiting(set);
  set.add("ds_gws_barrier", grid_barrier);
  set.add("ds_gws_init", [](assembly& line) {
    line.take("gds");
    return nullptr;  // Each launch starts with a barrier of its own.
  });
  set.add("s_trap", trap);
  set.add("s_sendmsg", send_message);

  // Every instruction completes before the next begins, and there are no caches to fill.
  for (const char* name : {"s_nop",
                           "v_nop",
                           "ds_nop",
                           "s_waitcnt",
                           "s_waitcnt_vscnt",
                           "s_waitcnt_vmcnt",
                           "s_waitcnt_lgkmcnt",
                           "s_waitcnt_expcnt",
                           "s_waitcnt_depctr",
                           "s_wait_alu",
                           "s_wait_loadcnt",
                           "s_wait_storecnt",
                           "s_wait_dscnt",
                           "s_wait_kmcnt",
                           "s_wait_expcnt",
                           "s_wait_samplecnt",
                           "s_wait_bvhcnt",
                           "s_wait_loadcnt_dscnt",
                           "s_wait_storecnt_dscnt",
                           "s_wait_idle",
                           "s_delay_alu",
                           "s_clause",
                           "s_setprio",
                           "s_wakeup",
                           "s_inst_prefetch",
                           "s_set_inst_prefetch_distance",
                           "s_prefetch_inst",
                           "s_prefetch_inst_pc_rel",
                           "s_prefetch_data",
                           "s_prefetch_data_pc_rel",
                           "s_icache_inv",
                           "s_dcache_inv",
                           "s_dcache_wb",
                           "s_gl1_inv",
                           "s_version"}) {
    set.add(name, [](assembly& line) {
      line.take_all();
      return nullptr;
    });
  }

  // Fences are built from these. Blocks run on different cores, so the host needs a fence too.
  for (const char* name :
       {"buffer_inv", "buffer_invl2", "buffer_wbl2", "buffer_wbinvl1", "buffer_wbinvl1_vol",
        "buffer_gl0_inv", "buffer_gl1_inv", "global_inv", "global_wb", "global_wbinv"}) {
    set.add(name, [](assembly& line) {
      line.take_all();
      return action([](wave& w) {
        std::atomic_thread_fence(std::memory_order_seq_cst);
        w.has_polled = true;
      });
    });
  }
}

}  // namespace warp::detail::run
