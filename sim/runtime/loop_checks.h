// Finds the collectives whose lanes only AMD's compiler knows.
#pragma once

#include "wave.h"

namespace warpsafe_sim {

/// Reports a collective of lanes that came round a loop by different routes.
void check_routes(const wave_state& wave, std::uint64_t active);

// Code from which a loop cannot go round again is not part of that loop, and may run after it, for
// the lanes of all turns at once. The optimiser decides which code that is: it sees through a
// `done` flag as well as a `break`. So a vote that lanes reach in different turns is trusted only
// once some lane that took part has come as far again in a later turn.

/// For a collective that only the `active` lanes of the wave take part in.
void note_vote(wave_state& wave, std::uint64_t active);

/// For a lane that is about to leave a loop.
void note_loop_exit(const wave_state& wave, int lane);

/// At the end of a launch.
void report_untrusted_votes();

}  // namespace warpsafe_sim
