"""Usage: generate_kernels.py SEED COUNT FILE

Writes a HIP program of COUNT random kernels, whose collectives stand under branches, loops, calls,
operators and, for an odd SEED, destructors. It prints a digest of the lanes that each one saw, or
"refused". Every second kernel may also have the shapes whose lanes AMD's compiler chooses.
"""

import random
import sys
from pathlib import Path

PROLOGUE = """\
#include <hip/hip_runtime.h>
#include <algorithm>
#include <cstdio>
#include <vector>
using word = unsigned long long;
struct crowd {
  word lanes;
  __device__ explicit crowd(bool wanted) : lanes(__ballot(wanted)) {}
  __device__ word operator+(bool wanted) const { return lanes + 3 * __ballot(wanted); }
};
__device__ word from_first(word value) { return __shfl(value, __ffsll(__activemask()) - 1); }
"""

# Only in some programs, since the simulator compiles a file that has one in another way.
DESTRUCTOR = """\
struct farewell {
  word& seen;
  __device__ ~farewell() { seen = seen * 31 + __activemask(); }
};
"""

MAIN = """\
int main() {
  constexpr int threads = 150;
  std::vector<word> values(threads);
  word* data = nullptr;
  if (hipMalloc(&data, threads * sizeof(word)) != hipSuccess) return 2;
  int number = 0;
  for (auto* kernel : kernels) {
    for (int i = 0; i < threads; ++i) values[i] = (i + 1) * 0x9e3779b97f4a7c15 >> 32;
    if (hipMemcpy(data, values.data(), threads * sizeof(word), hipMemcpyHostToDevice)) return 2;
    kernel<<<1, threads>>>(data);
    if (hipDeviceSynchronize() != hipSuccess) {
      std::printf("kernel_%d refused\\n", number++);
      continue;
    }
    if (hipMemcpy(values.data(), data, threads * sizeof(word), hipMemcpyDeviceToHost)) return 2;
    word digest = 0;
    for (const word value : values) digest = digest * 1000003 + value;
    std::printf("kernel_%d %llx\\n", number++, digest);
  }
  return hipFree(data);
}
"""


class Generator:
    """In the code, `own` is a thread's random bits and `seen` gathers its collectives' results."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.has_destructors = seed % 2 == 1
        self.is_tricky = False
        self.helpers: list[str] = []
        self.counters: list[str] = []

    def bits(self) -> str:
        turns = "".join(f" + {counter} * 3" for counter in self.counters)
        return f"(own >> ({self.random.randrange(12)}{turns}) % 29)"

    def condition(self) -> str:
        def plain() -> str:
            return f"{self.bits()} % {self.random.randint(2, 4)} == 0"

        forms = [
            plain,
            plain,
            lambda: f"({plain()} || {plain()})",
            lambda: f"({plain()} && __popcll(__ballot({plain()})) % 2 == 0)",
        ]
        return self.random.choice(forms)()

    def collective(self) -> str:
        forms = [
            lambda: "__activemask()",
            lambda: f"__ballot({self.condition()})",
            lambda: "from_first(seen)",
            lambda: f"(crowd({self.condition()}) + ({self.condition()}))",
            lambda: f"({self.condition()} ? __ballot({self.condition()}) : own)",
            lambda: f"std::max(__ballot({self.condition()}), __ballot({self.condition()}))",
        ]
        return self.random.choice(forms)()

    def observe(self) -> str:
        # The constant keeps a compiler from taking two branches' collectives for one.
        return f"seen = seen * {self.random.randrange(3, 999, 2)} + {self.collective()};"

    def loop(self, depth: int) -> str:
        counter = f"i{len(self.counters)}"
        limit = f"{self.bits()} % 4"
        more = self.random.choice(
            [
                f"{counter} < {limit}",
                f"{counter} < 3",
                f"{counter} < {limit} || {counter} < {self.bits()} % 3",
                f"__any({counter} < {limit})",
            ]
        )
        self.counters.append(counter)
        nests = depth > 0 and self.random.random() < 0.4
        exits = ["continue", "break", "return"]
        body = self.loop(depth - 1) if nests else self.block(depth, exits)
        self.counters.pop()
        in_one_test = more.replace("||", "|")
        start = f"unsigned {counter} = 0;"
        # A compiler that knows the step moves it to the loop's end, where it holds lanes together.
        step = self.random.choice([f"++{counter};", f"{counter} += 1 + (own >> {counter} & 1);"])
        if self.is_tricky and self.random.random() < 0.5:
            return f"{{ {start} {self.tricky_loop(counter, step, body)} }}"
        return self.random.choice(
            [
                f"for ({start} {more}; ++{counter}) {body}",
                f"{{ {start} while ({more}) {{ {step} {body} }} }}",
                f"{{ {start} do {{ {step} {body} }} while ({in_one_test}); }}",
                f"for ({start};) {{ if (!({more})) break; {step} {body} }}",
                f"for ({start}; ++{counter}) {{ if (!({more})) {{ seen += 5; break; }} {body} }}",
                f"{{ {start} do {{ {body} }} while (++{counter} < 2); }}",
                f"for (const unsigned {counter} : {{2U, 0U, 1U}}) {body}",
            ]
        )

    def tricky_loop(self, counter: str, step: str, body: str) -> str:
        """One that can go round by several ways, or whose end an optimiser can foresee."""
        self.counters.append(counter)
        first, second = (f"({counter} < {limit} && {self.condition()})" for limit in (4, 3))
        last = self.observe()
        self.counters.pop()
        turn = f"if ({counter} > 9) return; {step} {body}" if "continue" in body else step + body
        return self.random.choice(
            [
                f"do {{ {step} {body} }} while ({first} || {second});",
                f"do {{ do {{ {turn} }} while ({first}); }} while ({second});",
                f"while ({first} || {second}) {{ {step} {body} }}",
                f"for (;;) {{ {turn} if ({first}) continue; if ({second}) continue; break; }}",
                f"for (;;) {{ {turn} if (!{first}) {{ {last} if (!{second}) break; }} }}",
                f"for (;;) {{ {turn} if (!{first} && !{second}) break; }}",
                f"for (;;) {{ {turn} if (!{first} && !{second}) break; seen += own; }}",
                f"for (bool more = true; more;) {{ {turn} if (!{first}) more = {second}; }}",
                f"for (bool more = true; more;) {{ {turn} if (!{first}) {{ {last} more = 0; }} }}",
            ]
        )

    def switch(self, depth: int, exits: list[str]) -> str:
        inner = [word for word in exits if word != "break"]
        labels = ["case 0", "case 1", "default"]
        arms = " ".join(f"{label}: {self.block(depth, inner)} break;" for label in labels)
        return f"switch ({self.bits()} % 4) {{ {arms} }}"

    def statement(self, depth: int, exits: list[str]) -> str:
        forms = [self.observe, lambda: f"if ({self.condition()}) {self.random.choice(exits)};"]
        if self.is_tricky:
            forms.append(
                lambda: (
                    f"if ({self.condition()}) {{ {self.observe()} {self.random.choice(exits)}; }}"
                )
            )
        if self.helpers:
            forms.append(lambda: f"{self.random.choice(self.helpers)}({self.bits()}, seen);")
        if depth > 0:
            below = depth - 1
            forms += [
                lambda: f"if ({self.condition()}) {self.block(below, exits)}",
                lambda: (
                    f"if ({self.condition()}) {self.block(below, exits)} "
                    f"else {self.block(below, exits)}"
                ),
                lambda: self.loop(below),
                lambda: self.loop(below),
                lambda: self.switch(below, exits),
                lambda: f"[&] {self.block(below, ['return'])}();",
            ]
        return self.random.choice(forms)()

    def block(self, depth: int, exits: list[str]) -> str:
        statements = [self.statement(depth, exits) for _ in range(self.random.randint(1, 2))]
        statements.insert(self.random.randint(0, len(statements)), self.observe())
        if self.has_destructors and self.random.random() < 0.25:
            statements.insert(0, "const farewell last{seen};")
        return "{\n" + "\n".join(statements) + "\n}"

    def function(self, name: str, depth: int) -> str:
        body = self.block(depth, ["return"])
        return f"__device__ void {name}(unsigned own, word& seen) {body}\n"

    def program(self, count: int) -> str:
        text = PROLOGUE + (DESTRUCTOR if self.has_destructors else "")
        for number in range(count):
            self.is_tricky = number % 2 == 1
            self.helpers = []
            text += self.function(f"helper_{number}", 1)
            self.helpers = [f"helper_{number}"]
            text += self.function(f"body_{number}", 2)
            text += (
                f"__global__ void kernel_{number}(word* data) {{\n  word seen = 0;\n"
                f"  body_{number}(data[threadIdx.x], seen);\n"
                "  data[threadIdx.x] = seen * 31 + __activemask();\n}\n"
            )
        names = ", ".join(f"kernel_{number}" for number in range(count))
        return f"{text}void (*const kernels[])(word*) = {{{names}}};\n{MAIN}"


if __name__ == "__main__":
    Path(sys.argv[3]).write_text(Generator(int(sys.argv[1])).program(int(sys.argv[2])))
