// Two guesses at the wave size, both common and both wrong somewhere.
#pragma once

// No host pass defines __GFX9__, so a launcher that reads this always sees 32.
#ifdef __GFX9__
#define WIDTH_FROM_GFX9 64
#else
#define WIDTH_FROM_GFX9 32
#endif

#define WIDTH_ALWAYS_64 64  // NOLINT(modernize-macro-to-enum): as people write it.
