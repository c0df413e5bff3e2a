"""Whatever faults do to a guest, the host process lives, stays small and changes no file.

UPSET_STRESS_RUNS sets the runs for each target, program and fault model (default: 40).
"""

import os
import resource
import shutil

from harness import BUILD, CliTest

RUNS = int(os.environ.get("UPSET_STRESS_RUNS", 40))
TARGETS = "reg.int,reg.fp,pc,l1i,l1d,l2,l1i.tag,l1d.tag,l2.tag,mem:0-0xfffff"
SMALL_CACHES = "--set l1i.size=1KiB --set l1d.size=2KiB --set l2.size=8KiB"
GUESTS = ("linux_names", "linux_signals", "linux_memory.dynamic")
MODELS = (
    "--bits random",
    "--kind random",
    "--faults-per-run 8",
    "--kind random --duration 300 --period 5000",
)


class Containment(CliTest):
    def test_a_loop_of_huge_system_calls_soon_runs_out_of_time(self):
        shutil.copy(BUILD / "tests/guests/cli_heavy_calls", self.folder)
        for call in ("sendfile", "mmap", "read"):
            fault = "target=var:size,mask=0x1ff00000,at=pc:main#1"
            self.upset(f"sim --fault {fault} -- ./cli_heavy_calls {call}", status=124)

    def test_a_single_run_has_the_same_cap_on_output_as_a_campaign(self):
        shutil.copy(BUILD / "tests/guests/cli_heavy_calls", self.folder)
        fault = "target=var:size,mask=0x1ff000,at=pc:main#1"
        done = self.upset(
            f"sim --timeout-factor 1.1 --fault {fault} -- ./cli_heavy_calls write", status=124
        )
        self.assertIn("cap on output", done.stderr)

    def test_random_faults_in_programs_that_change_files(self):
        self.write("words", "one two three\n" * 2000)
        shutil.copy(BUILD / "examples/jpeg", self.folder)
        programs = ["jpeg 16 words"]
        for guest in GUESTS:
            shutil.copy(BUILD / "tests/guests" / guest, self.folder)
            programs.append(guest)
        before = self.files()
        for program in programs:
            for model in MODELS:
                with self.subTest(program=program, model=model):
                    options = f"-n {RUNS} --target {TARGETS} {SMALL_CACHES} {model}"
                    campaign = self.campaign(f"{options} -o results.db -- ./{program}")
                    self.assertEqual(campaign["runs"], RUNS * len(TARGETS.split(",")))
                    (self.folder / "results.db").unlink()
                    self.assertTrue(self.files() == before, "a file was made or changed")
        largest_kibibytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        self.assertLess(largest_kibibytes, 2 << 20)
