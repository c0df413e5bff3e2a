"""The ISAs, threads and memory systems that the presets do not have."""

import re
import shutil
import unittest

from harness import GEM5, OTHER_GEM5, Gem5Test, guest, script

BARE = "-static -nostdlib -Wl,-e,_start"
CPUS = ("AtomicSimpleCPU", "TimingSimpleCPU", "O3CPU")


class AnyIsa(Gem5Test):
    def check(self, gem5, options, register, compiler, flags="", cpus=CPUS):
        """any_isa.S exits with the register, which holds 5."""
        if not shutil.which(f"{compiler}-linux-gnu{'eabihf' * (compiler == 'arm')}-gcc"):
            self.skipTest(f"there is no compiler for {compiler}")
        program = guest("any_isa.S", compiler, f"{BARE} {flags}")

        def status(cpu, fault):
            module = f"reg = CHAOSReg(cpu=system.cpu[0], faults=['target={fault}'])"
            said = self.simulate(program, module, options=f"{options} --cpu {cpu}", gem5=gem5)
            return int(re.search(r"exit status (\d+)", said)[1])

        for cpu in cpus:
            with self.subTest(cpu):
                self.assertEqual(status(cpu, f"reg:{register},mask=3,at=pc:again#100"), 6)
                self.assertEqual(status(cpu, f"reg:{register},kind=stuck1,mask=8,at=insn:0"), 13)
        floats = "regTargetClass='floating_point', probability=1, seed=1, lastClock=99"
        module = f"reg = CHAOSReg(cpu=system.cpu[0], {floats})"
        self.assertIn("exit status 5", self.simulate(program, module, options=options, gem5=gem5))
        self.assertEqual(len(self.log("fault_injections.log")), 100)


class NarrowIsas(AnyIsa):
    def test_rv32(self):
        self.check(GEM5, "--32", "s1", "riscv64", "-march=rv32imac -mabi=ilp32")

    def test_a_mask_must_fit_a_narrow_register(self):
        program = guest("any_isa.S", "riscv64", f"{BARE} -march=rv32imac -mabi=ilp32")
        module = (
            "reg = CHAOSReg(cpu=system.cpu[0], faults=['target=reg:s1,mask=0x100000000,at=insn:1'])"
        )
        self.assertIn("its 32 bits", self.simulate(program, module, options="--32", fails=True))

    def test_aarch32(self):
        self.check(GEM5, "--isa Arm", "r4", "arm", "-marm")


class Threads(Gem5Test):
    def test_a_fault_goes_to_its_own_thread_of_a_core(self):
        for cpu in ("AtomicSimpleCPU", "O3CPU"):
            with self.subTest(cpu):
                system = script("--threads=2", f"--cpu={cpu}", guest("known_register.S"))
                faults = [
                    f"target=reg:s1,mask=1,at={at},cpu={thread}"
                    for at in ("insn:100", "pc:wait#1")
                    for thread in (0, 1)
                ]
                rows = self.listed([*faults, "target=reg:s2,mask=1,at=insn:100,cpu=1"], system)
                self.assertEqual([row["outcome"] for row in rows], ["sdc"] * 4 + ["masked"])
                self.assertEqual([row["changed_bytes"] for row in rows], list("11110"))
                first, second, *others = (row["output_digest"] for row in rows[:4])
                self.assertNotEqual(first, second)
                self.assertEqual(others, [first, second])


@unittest.skipUnless(OTHER_GEM5, "UPSET_GEM5_OTHER is not set")
class OtherBuild(AnyIsa):
    def test_sparc(self):
        self.check(OTHER_GEM5, "--isa Sparc", "l1", "sparc64")

    def test_mips(self):
        self.check(OTHER_GEM5, "--isa Mips", "r16", "mipsel", "-mno-abicalls -fno-pic")

    def test_power(self):
        # gem5 v24.0's O3 CPU panics at POWER's branches, also without the modules.
        self.check(OTHER_GEM5, "--isa Power", "r14", "powerpc64le", cpus=CPUS[:2])

    def test_a_program_for_a_missing_isa_is_refused(self):
        program = guest("work.c", "aarch64")
        self.refused(f"-- {program}", "USE_ARM_ISA=y", gem5=OTHER_GEM5)
        self.refused(script(program), "lacks the program's ISA", gem5=OTHER_GEM5)

    def test_a_ruby_cache_is_refused(self):
        program = guest("known_register.S")
        for target in ("l1d", "l1d.tag", "system.ruby.l1.cacheMemory"):
            words = f"--target {target} {script('--ruby', program)}"
            self.refused(words, "Ruby's caches cannot be hit", gem5=OTHER_GEM5)
        module = "cache = CHAOSCache(target_cache=system.ruby.l1.cacheMemory)"
        said = self.simulate(program, module, options="--ruby", fails=True, gem5=OTHER_GEM5)
        self.assertIn("Ruby's caches cannot be hit", said)

    def test_registers_can_be_hit_above_ruby(self):
        system = script("--ruby", guest("known_register.S"))
        report = self.campaign(f"-n 30 --verify 20% --target reg:s1 {system}", gem5=OTHER_GEM5)
        avf = report["targets"][0]["avf"]
        self.assertTrue(avf["low"] < 0.5 < avf["high"], avf)
