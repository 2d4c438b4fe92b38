// Right in device passes; the host pass always sees 32.
#pragma once

#ifdef __GFX9__
#define MY_WIDTH 64
#else
#define MY_WIDTH 32
#endif
