"""warpsafe-run behaves as any wrapper does."""

import os
import pty
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support import CANNOT_GO_ON, PROGRAMS, RUNNER, runner

GFX942 = ("--arch", "gfx942")


def start_endless():
    process = subprocess.Popen(
        [RUNNER, *GFX942, PROGRAMS / "faults", "endless"], stdout=subprocess.PIPE, text=True
    )
    process.stdout.readline()
    return process


class Command(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def test_bad_usage_names_the_cause(self):
        for words, cause in (
            ((), "no target was given"),
            (GFX942, "no program was given"),
            (("--arch",), "an option has no value"),
            (("--arch", "", "true"), "bad list of targets"),
            (("--arch", "gfx942," * 17, "true"), "1 to 16 targets"),
            (("--arch", "mi300x", "true"), "an MI300 is gfx942"),
            (("--arch", "gfx1250", "true"), "unknown target"),
            (("--arch", "sm_90", "true"), "one of gfx90a gfx942"),
            (("--arch", ":xnack+", "true"), "unknown target"),
            (("--arch", "gfx1100:xnack+", "true"), "gfx1100 has none"),
            (("--arch", "gfx942:xnack", "true"), "followed by + or -"),
            (("--arch", "gfx942:xnack+:xnack-", "true"), "at most once"),
            ((*GFX942, "--jobs", "0", "true"), "--jobs needs a number"),
            ((*GFX942, "--nonsense", "true"), "--nonsense"),
        ):
            with self.subTest(words=words):
                result = runner(*words)
                self.assertIn(cause, result.stderr)
                self.assertEqual(result.returncode, CANNOT_GO_ON)

    def test_help_and_version(self):
        self.assertIn("gfx1201", runner("--help").stdout)
        self.assertEqual(
            runner("--version").stdout, f"warpsafe-run {os.environ['RUNNER_VERSION']}\n"
        )

    def test_arguments_streams_and_status_are_the_programs(self):
        script = 'cat; printf "[%s]" "$@"; echo problem >&2; exit 7'
        result = runner(*GFX942, "sh", "-c", script, "-", "--arch", "a b", "", input="in")
        self.assertEqual((result.stdout, result.stderr), ("in[--arch][a b][]", "problem\n"))
        self.assertEqual(result.returncode, 7)

    def test_other_libraries_do_not_gain_hips_names(self):
        script = "import ctypes; maths = ctypes.CDLL('libm.so.6'); maths.cos; maths.hipLaunchKernel"
        result = runner(*GFX942, sys.executable, "-c", script)
        self.assertIn("libm.so.6: undefined symbol: hipLaunchKernel", result.stderr)

    def test_a_program_that_cannot_start(self):
        self.assertEqual(runner(*GFX942, self.folder / "missing").returncode, 127)
        self.assertEqual(runner(*GFX942, self.folder).returncode, 126)

    def test_says_so_when_no_kernel_could_have_run(self):
        self.assertIn("never started the HIP runtime", runner(*GFX942, "true").stderr)
        self.assertEqual(runner(*GFX942, "--quiet", "true").stderr, "")

    def test_without_rocm(self):
        (self.folder / "libamd_comgr.so.3").write_text("not a library")
        result = runner(*GFX942, "false", env={**os.environ, "LD_LIBRARY_PATH": str(self.folder)})
        self.assertIn("ROCm is not installed", result.stderr)
        self.assertEqual(result.returncode, CANNOT_GO_ON)

    def test_the_programs_signal_is_the_runners(self):
        self.assertEqual(runner(*GFX942, "sh", "-c", "kill -SEGV $$").returncode, -signal.SIGSEGV)

    def test_signals_end_a_running_kernel(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            with self.subTest(signal=number), start_endless() as process:
                process.send_signal(number)
                # The pipe closes only when the program has gone too.
                process.communicate(timeout=60)
                self.assertEqual(process.returncode, -number)

    def test_ctrl_c_reaches_the_program_once(self):
        script = (
            "import signal; signal.pthread_sigmask(signal.SIG_BLOCK, [2]);"
            "print('ready', flush=True);"
            "signal.sigwait([2]); raise SystemExit(9 if signal.sigtimedwait([2], 0.5) else 5)"
        )
        child, terminal = pty.fork()
        if child == 0:
            os.execv(RUNNER, [RUNNER, *GFX942, sys.executable, "-c", script])
        os.read(terminal, 100)
        os.write(terminal, b"\x03")
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 5)
        os.close(terminal)

    def test_a_moved_installation_with_an_awkward_path(self):
        home = self.folder / "a b:c $LIB"
        shutil.copytree(Path(RUNNER).parents[1] / "lib" / "warpsafe", home / "lib" / "warpsafe")
        (home / "bin").mkdir()
        command = shutil.copy(RUNNER, home / "bin")
        words = (*GFX942, PROGRAMS / "features", "three_dimensions")
        self.assertEqual(runner(*words, command=command).returncode, 0)
        shutil.rmtree(home / "lib")
        self.assertIn("library is missing", runner(*words, command=command).stderr)

    def test_a_real_card_is_preferred_on_request(self):
        node = self.folder / "nodes" / "1"
        node.mkdir(parents=True)
        (node / "properties").write_text("simd_count 440\ngfx_target_version 90010\n")
        with_card = {**os.environ, "HSA_MODEL_TOPOLOGY": str(self.folder)}
        for words, is_emulated in (
            (("--arch", "gfx90a", "--prefer-card"), False),
            (("--arch", "gfx942", "--prefer-card"), True),
            (("--arch", "gfx90a"), True),
        ):
            with self.subTest(words=words):
                self.assertEqual(
                    "libwarpsafe-run" in runner(*words, "env", env=with_card).stdout, is_emulated
                )


if __name__ == "__main__":
    unittest.main()
