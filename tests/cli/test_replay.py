"""`upset replay`, on each machine."""

import shutil
import subprocess
from pathlib import Path

from harness import BUILD, UPSET
from judged import GUARD, LARGE, LOGGED, JudgedTest, flip

PART = Path(__file__).parents[1] / "board/part.toml"
MACHINES = ["functional", "inorder", "o3"]


class Replay(JudgedTest):
    def story(self, fault, options="", program="story"):
        self.databases += 1
        name = f"{self.databases}.db"
        self.upset(f"run --fault {fault} -o {name} {options} -- {BUILD}/tests/guests/{program}")
        return self.upset(f"replay {name} 0").stdout

    def test_tells_who_read_a_fault_and_what_came_of_it(self):
        for machine in MACHINES:
            with self.subTest(machine):
                story = self.story(
                    "target=var:table+8,kind=flip,mask=0x10,at=pc:sum#1",
                    f"--machine {machine} --counters",
                )
                self.assertIn("Run 0 on var: sdc\n", story)
                self.assertIn("it hits byte 8 of the variable table\n", story)
                self.assertRegex(
                    story,
                    r"divergence, after [\d,]+ instructions\n"
                    r"  in element, inlined into sum, at \S*/story.c:\d+\n"
                    r"  \| return .* // reads the table\n"
                    r"  0x\w+: (c\.)?lw (\w+),.*\n"
                    r"  \2 becomes 0x13, not 0x3\n",
                )
                self.assertIn("line 1, golden: sum 36\n    line 1, faulty: sum 52\n", story)

    def test_tells_a_crash_and_a_dead_fault(self):
        for machine in MACHINES:
            with self.subTest(machine):
                options = f"--machine {machine}"
                story = self.story(f"target=reg:a0,kind=flip,mask={1 << 40},at=pc:order#1", options)
                self.assertRegex(story, r"a0 goes from 0x(\w{9}) to 0x10\1\n")
                self.assertIn("it hits byte 5 of the local a of order\n", story)
                self.assertRegex(story, r"signal 11 .*\n  in order, at ")
                story = self.story("target=reg:a0,kind=flip,mask=1,at=pc:seed#1", options)
                self.assertIn("No divergence", story)
                self.assertIn("the same as the golden run's", story)

    def test_repeats_sampled_runs_of_every_outcome_and_target(self):
        for machine, targets in [("inorder", "reg,l1i,l1d,pc"), ("o3", "prf.int,lsq,l1i,l1d.tag")]:
            self.upset(
                f"run -n 150 --machine {machine} --target {targets} -o {machine}.db -- ./sum"
            )
            kinds = {(row["target"], row["outcome"]): row for row in self.rows(f"{machine}.db")}
            self.assertGreater(len(kinds), 7)
            for row in kinds.values():
                story = self.upset(f"replay {machine}.db {row['run']}").stdout
                if row["first_effect"]:
                    self.assertRegex(
                        story,
                        f"divergence, after {int(row['first_effect']):,} instructions\n"
                        f"(  .*\n)*  (the golden run has )?{row['read_pc']}:",
                    )

    def test_tells_the_story_of_firmware(self):
        fault = "target=reg:a0,kind=flip,mask=0x40000000,at=pc:order#1"
        self.write("board.toml", 'clock = "100MHz"')
        for width, options in [(32, "--board board.toml"), (64, "--board virt --machine o3")]:
            story = self.story(fault, f"{options} --until exit", f"../board/story-rv{width}")
            self.assertRegex(story, r"a0 goes from 0x8(\w{7}) to 0xc\1\n")
            self.assertIn("it hits byte 3 of the local a of order\n", story)
            self.assertRegex(story, r"an access fault .*\n  in order, at ")

    def test_an_interrupt_is_a_step_of_its_own(self):
        for machine in MACHINES:
            options = f"--board {PART} --until time:3ms --machine {machine}"
            # The firmware sleeps then, and its handler is the first to use the stack.
            fault = "target=reg:sp,kind=flip,mask=0x40000000,at=time:1900us"
            story = self.story(fault, options, "../board/part-rv32")
            self.assertRegex(story, r"divergence, after .* ns\n  in handle, (.*\n){3}  sp is 0xc")
            fault = "target=csr:mtvec,kind=flip,mask=0x40000000,at=time:1900us"
            story = self.story(fault, options, "../board/part-rv32")
            self.assertRegex(story, r"mtvec goes from 0x8(\w{7}) to 0xc\1\n")
            self.assertRegex(story, r"\(takes interrupt 7\)\n  it goes on at 0xc")

    def test_says_what_debug_information_would_add(self):
        story = self.story("target=var:table,kind=flip,mask=1,at=pc:sum#1", program="story.plain")
        self.assertIn("  in sum\n", story)
        self.assertIn("with -g", story)

    def test_goes_on_where_the_observer_stopped(self):
        database = self.run_faults([LARGE], "--observe program-flow")
        story = self.upset(f"replay {database} 0").stdout
        self.assertIn(": corrupt\n", story)
        self.assertIn("faulty: value   1.5000", story)

    def test_keeps_hostile_text_inert(self):
        self.write("faults", f"{flip('label+1', 1)}\n{LOGGED}\n{GUARD}")
        self.upset("run --faults faults --detect alarmed -o a.db -- ./judged input")
        self.upset("run -n 40 --target reg.int --window pc:start#1.. -o b.db -- ./judged input")
        self.assertIn(r"""faulty: <c>'"=\x1b[31m\xff 65""", self.upset("replay a.db 0").stdout)
        self.assertIn("$(touch x);.log differs", self.upset("replay a.db 1").stdout)
        self.assertIn("reaches the detector alarmed", self.upset("replay a.db 2").stdout)
        name = b"=<i>&'\xff"
        fault = b"target=var:" + name + b",kind=flip,mask=1,at=pc:start#1"
        command = [UPSET, "run", "--fault", fault, "-o", "c.db", "--", "./judged", "input"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        self.assertIn(r"the variable =<i>&'\xff", self.upset("replay c.db 0").stdout)

    def test_finds_the_campaigns_folder_and_its_standard_input(self):
        self.write("faults", LARGE)
        shutil.copy(BUILD / "tests/guests/judged.dynamic", self.folder / "judged")
        self.upset("run -n 1 -o static.db -- ./sum")
        self.upset("run --faults faults -o piped.db -- ./judged", stdin="A")
        self.upset("run --faults faults -o named.db --stdin input --env A=b -- ./judged")
        self.upset("replay piped.db 0", stdin="A")
        self.refused("replay piped.db 0", "<stdin> has changed")
        elsewhere = self.folder / "elsewhere"
        elsewhere.mkdir()
        command = [UPSET, "replay", "../named.db", "0"]
        subprocess.run(command, cwd=elsewhere, check=True, capture_output=True)
        for name in ["judged", "input", "sum"]:
            shutil.move(self.folder / name, elsewhere)
        self.refused("replay named.db 0", "judged")
        self.upset("replay named.db 0 --folder elsewhere")
        self.refused("replay static.db 0 --folder elsewhere", "own path")

    def test_refuses_a_changed_program_or_input_and_names_it(self):
        database = self.run_faults([LARGE], "--detect alarmed")
        for command in [f"replay {database} 0", f"classify {database} -o new.db"]:
            self.write("input", "B")
            self.refused(command, "input has changed")
            # Without its input, the program crashes.
            (self.folder / "input").unlink()
            self.refused(command, "input has gone")
        self.write("input", "A")
        self.refused(f"replay {database} 1", "no run 1")
        self.refused(f"replay {database} last", "last")
        self.refused(f"replay {database}", "number")
        self.refused("replay input 0", "no upset database")
        shutil.copy(self.folder / "sum", self.folder / "judged")
        self.refused(f"replay {database} 0", "./judged has changed")
