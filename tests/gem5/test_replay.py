"""`upset replay` and `upset classify` on a gem5 campaign."""

from harness import GEM5, Gem5Test, guest

FAULTS = [
    "target=var:table+8,kind=flip,mask=0x10,at=pc:sum#1",
    f"target=reg:a0,kind=flip,mask={1 << 40},at=pc:order#1",
]


class Replay(Gem5Test):
    def test_tells_the_end_of_a_run_and_judges_it_again(self):
        program = guest("story.c", flags="-static -g")
        words = f"--machine atomic --set l1d.size=8KiB -- {program}"
        self.assertEqual(self.outcomes(FAULTS, words), ["sdc", "crash"])
        story = self.upset(f"replay 1.db 0 --gem5 {GEM5}").stdout
        self.assertIn("it hits byte 8 of the variable table\n", story)
        self.assertIn("line 1, faulty: sum 52\n", story)
        story = self.upset(f"replay 1.db 1 --gem5 {GEM5}").stdout
        self.assertRegex(story, r"signal 11 .*\n  in order, at ")
        self.assertIn("--gem5", self.upset("replay 1.db 0", status=2).stderr)
        self.assertIn("embedded", self.upset(f"replay 1.db 0 --gem5 {GEM5} --gdb 0", 2).stderr)

        self.upset(f"classify 1.db --gem5 {GEM5} --ignore-lines ^sum -o 2.db")
        self.assertEqual([row["outcome"] for row in self.rows("2.db")], ["masked", "crash"])
