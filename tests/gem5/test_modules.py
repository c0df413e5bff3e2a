"""CHAOSReg, CHAOSCache and CHAOSMem in a script, with a test for each defect of the published."""

import collections

from harness import Gem5Test, address_of, guest

CPUS = ("AtomicSimpleCPU", "TimingSimpleCPU", "MinorCPU", "O3CPU")
REG = "reg = CHAOSReg(cpu=system.cpu[0], {})"
CACHE = "cache = CHAOSCache(target_cache=system.cpu[0].dcache, {})"
MEM = "mem = CHAOSMem(mem=system.ctrl.dram, {})"
FAR_MEM = MEM.format("addr_start=0x1000000, {}")
# known_register reads no floating-point register, and no memory while it waits.
FLOATS = REG.format("regTargetClass='floating_point', {}")
REG_LOG, CACHE_LOG, MEM_LOG = (f"{name}_injections.log" for name in ("fault", "cache", "main_mem"))


def listing(*faults):
    return f"faults={list(faults)!r}"


class Sticking(Gem5Test):
    """known_stuck clears s1 and a variable a thousand times, and counts when either is not 0."""

    def wrong_rounds(self, module, options):
        self.simulate(guest("known_stuck.S"), module, options=options)
        return int.from_bytes(self.output(), "little")

    def test_a_register_bit_sticks_through_every_write(self):
        fault = listing("target=reg:s1,kind=stuck1,mask=0x100000000,at=cycle:0")
        for cpu in CPUS:
            with self.subTest(cpu):
                self.assertEqual(self.wrong_rounds(REG.format(fault), f"--cpu {cpu}"), 1000)

    def test_a_cache_bit_sticks_in_its_cell_whatever_is_filled_later(self):
        faults = [f"target=cache:0.{way}+0,kind=stuck1,mask=1,at=cycle:0" for way in (0, 1)]
        for cpu in CPUS[:2]:
            with self.subTest(cpu):
                module = CACHE.format(listing(*faults))
                self.assertEqual(self.wrong_rounds(module, f"--cpu {cpu}"), 1000)

    def test_a_memory_bit_sticks_through_every_write(self):
        # The variable starts one of the first pages.
        faults = [f"target=mem:{page << 12},kind=stuck1,mask=1,at=cycle:0" for page in range(4)]
        for cpu in CPUS[:2]:
            with self.subTest(cpu):
                module = MEM.format(listing(*faults))
                self.assertEqual(self.wrong_rounds(module, f"--cpu {cpu} --cache-size none"), 1000)

    def test_a_memory_bit_stays_inverted_through_every_write(self):
        # The variable starts the second page.
        module = MEM.format(listing("target=mem:0x1000,mask=1,at=cycle:0,for=permanent"))
        for cpu in CPUS[:2]:
            with self.subTest(cpu):
                self.assertEqual(self.wrong_rounds(module, f"--cpu {cpu} --cache-size none"), 1000)

    def test_an_intermittent_bit_sticks_for_its_spans(self):
        # A round is 8 instructions: 10 rounds in every 100, from the 101st on.
        fault = "target=reg:s1,kind=stuck1,mask=1,at=pc:rewrite#101,for=80,period=800"
        for cpu in CPUS[:3]:
            with self.subTest(cpu):
                self.assertEqual(self.wrong_rounds(REG.format(listing(fault)), f"--cpu {cpu}"), 90)

    def test_pc_target_fires_at_each_visit_and_the_run_ends(self):
        check = address_of(guest("known_stuck.S"), "check")
        for cpu in CPUS:
            with self.subTest(cpu):
                module = FLOATS.format(f"probability=0.5, PCTarget={check}")
                self.assertEqual(self.wrong_rounds(module, f"--cpu {cpu}"), 0)
                self.assertEqual(self.statistics()["system.reg.numFaultsInjected"], ["1000"])


class RandomFaults(Gem5Test):
    def wait(self, *modules, options="", fails=False):
        return self.simulate(guest("known_register.S"), *modules, options=options, fails=fails)

    def test_probability_1_hits_each_cycle_of_the_window(self):
        window = "probability=1, firstClock=100, lastClock=199"
        self.wait(FLOATS.format(window), FAR_MEM.format(window))
        self.assertEqual([int(line["Cycle"]) for line in self.log(REG_LOG)], list(range(100, 200)))
        ticks = [int(line["Tick"]) for line in self.log(MEM_LOG)]
        self.assertEqual(ticks, list(range(100_000, 200_000, 1000)))

    def test_the_first_fault_keeps_to_last_clock_and_long_gaps_stay_long(self):
        self.wait(
            FLOATS.format("probability=1e-4, lastClock=1, seed=1"),
            FAR_MEM.format("probability=1e-18, seed=1"),
        )
        self.assertEqual(self.log(REG_LOG) + self.log(MEM_LOG), [])

    def test_masks_have_as_many_bits_as_asked_anywhere_in_the_register(self):
        self.wait(FLOATS.format("probability=1, lastClock=999, bitsToChange=20, seed=1"))
        masks = [int(line["Mask"], 2) for line in self.log(REG_LOG)]
        self.assertEqual({mask.bit_count() for mask in masks}, {20})
        self.assertEqual({mask >> 32 in (0, 2**32 - 1) for mask in masks}, {False})

    def test_bit_31_is_not_sign_extended(self):
        self.wait(REG.format(listing("target=reg:s1,mask=0x80000000,at=insn:100")))
        self.assertEqual(int.from_bytes(self.output(), "little"), 0x80001234)

    def test_a_random_number_of_bits_is_drawn_for_each_fault(self):
        self.wait(FAR_MEM.format("probability=1, lastClock=999, seed=1"))
        counts = {line["Mask"].count("1") for line in self.log(MEM_LOG)}
        self.assertEqual(counts, set(range(1, 9)))

    def test_a_seed_repeats_its_faults_and_no_seed_does_not(self):
        logs = []
        for seed in (1, 1, 2, 0, 0):
            self.wait(FAR_MEM.format(f"probability=0.001, seed={seed}"))
            logs.append(self.output(MEM_LOG))
        self.assertEqual(logs[0], logs[1])
        self.assertEqual(len(set(logs)), 4)

    def test_memory_keeps_its_weights_and_hits_its_last_address(self):
        self.wait(FAR_MEM.format("addr_end=0x1000001, probability=1, lastClock=9999, seed=1"))
        log = self.log(MEM_LOG)
        self.assertEqual({int(line["target addr"]) for line in log}, {0x1000000, 0x1000001})
        kinds = collections.Counter(line["Fault Type"] for line in log)
        counts = self.statistics()
        for kind, name, share in (
            ("bit_flip", "numBitFlips", 0.9),
            ("stuck_at_zero", "numStuckAtZero", 0.05),
            ("stuck_at_one", "numStuckAtOne", 0.05),
        ):
            self.assertAlmostEqual(kinds[kind] / 10_000, share, delta=0.015)
            self.assertEqual(counts[f"system.mem.{name}"], [str(kinds[kind])])

    def test_mask_texts_are_binary_decimal_or_hexadecimal(self):
        for text, mask in (("101", 5), ("255", 255), ("0x18", 24)):
            self.wait(FAR_MEM.format(f"probability=1, lastClock=1, faultMask='{text}'"))
            self.assertEqual(int(self.log(MEM_LOG)[0]["Mask"], 2), mask)

    def test_x0_and_internal_registers_are_never_hit(self):
        # All of it happens before the first instruction has been fetched.
        flips = "probability=1, lastClock=20, faultType='bit_flip', regTargetClass='integer'"
        modules = [f"r{n} = CHAOSReg(cpu=system.cpu[0], {flips}, seed=1)" for n in range(30)]
        self.wait(*modules, fails=None)
        names = {line["Register"] for line in self.log(REG_LOG)}
        self.assertEqual(names, {f"integer[{index}]" for index in range(1, 32)})

    def test_random_cache_faults_hit_different_bytes_of_a_valid_block(self):
        self.simulate(
            guest("work.c"),
            CACHE.format("probability=1, firstClock=9000, lastClock=9000, corruptionSize=64"),
            fails=None,
        )
        log = self.log(CACHE_LOG)
        self.assertEqual([int(line["Byte Offset"]) for line in log], list(range(64)))
        self.assertEqual(len({line["Cache Block Addr"] for line in log} - {"0"}), 1)

    def test_a_random_stuck_bit_can_be_intermittent(self):
        one = "probability=1, firstClock=10, lastClock=10, faultType='stuck_at_one'"
        self.wait(FAR_MEM.format(f"{one}, faultDuration=5, faultPeriod=20000"))
        log = self.log(MEM_LOG)
        self.assertEqual([int(line["Tick"]) for line in log[:2]], [10_000, 20_010_000])
        self.assertEqual(log[0]["target addr"], log[1]["target addr"])
        self.assertEqual(self.statistics()["system.mem.numPermanentFaults"], ["0"])

    def test_a_fault_goes_to_its_own_core(self):
        fault = listing("target=reg:s1,mask=1,at=insn:100")
        for core, printed in ((0, 0x1235), (1, 0x1234)):
            self.wait(f"reg = CHAOSReg(cpu=system.cpu[{core}], {fault})", options="--cores 2")
            self.assertEqual(int.from_bytes(self.output(), "little"), printed)
            self.assertEqual(self.log(REG_LOG)[0]["CPU"], f"system.cpu{core}")

    def test_a_parameter_out_of_range_stops_gem5_before_it_runs(self):
        for module, message in (
            (REG.format("probability=1.5"), "probability must be from 0 to 1"),
            (REG.format("faultType='bitflip'"), "unknown faultType 'bitflip'"),
            (REG.format("regTargetClass='float'"), "unknown regTargetClass"),
            (REG.format("probability=0.1, regTargetClass='load_store_queue'"), "O3 model"),
            (REG.format("thread=1"), "thread must be from 0 to 0"),
            (REG.format(listing("target=reg:x0,mask=1,at=insn:1")), "no site 'reg:x0'"),
            (CACHE.format("bitsToChange=9"), "bitsToChange must be from 1 to 8"),
            (CACHE.format("corruptionSize=65"), "corruptionSize must be from 1 to 64"),
            (CACHE.format("faultMask='256'"), "faultMask does not fit"),
            ("cache = CHAOSCache(target_cache=system.bus)", "Ruby's caches cannot be hit"),
            (MEM.format("addr_end=0x2000000"), "addr_start and addr_end"),
            (MEM.format("firstClock=2, lastClock=1"), "lastClock comes before"),
            (MEM.format(listing("target=mem:0,mask=1,at=insn:1")), "need a CPU"),
        ):
            with self.subTest(module):
                self.assertIn(message, self.wait(module, fails=True))
                self.assertEqual(self.output(), b"")


class OtherStatistics(Gem5Test):
    def others(self, cpu, *modules, program="work.c", options=""):
        self.simulate(guest(program), *modules, options=f"--cpu {cpu} {options}")
        ours = ("system.reg.", "system.cache.", "system.mem.")
        return {key: row for key, row in self.statistics().items() if not key.startswith(ours)}

    def test_idle_modules_and_dead_faults_change_none(self):
        idle = [module.format("probability=0") for module in (REG, CACHE, MEM)]
        dead = [
            REG.format(
                listing(
                    "target=reg:ft11,mask=1,at=insn:2000",
                    "target=reg:ft10,kind=stuck1,mask=1,at=pc:compare#3",
                )
            ),
            # It ends before any data is loaded, and leaves its hooks in place.
            CACHE.format(listing("target=cache:5.1+7,kind=stuck1,mask=1,at=cycle:0,for=1")),
            FAR_MEM.format("addr_end=0x1ffffff, probability=0.01, seed=1"),
        ]
        for cpu in CPUS:
            with self.subTest(cpu):
                plain = self.others(cpu)
                self.assertGreater(len(plain), 300)
                self.assertEqual(self.others(cpu, *idle), plain)
                self.assertEqual(self.others(cpu, *dead), plain)
                self.assertEqual(self.statistics()["system.reg.numFaultsInjected"], ["2"])

    def test_a_clean_line_stays_clean(self):
        # Each pair of flips cancels, so only a dirty bit could show: as a write-back.
        faults = [f"target=cache:valid.{n}+0,mask=1,at=cycle:9000" for n in range(4)] * 2
        module = f"cache = CHAOSCache(target_cache=system.cpu[0].icache, {listing(*faults)})"
        options = "--cache-size 256B"
        plain = self.others("TimingSimpleCPU", options=options)
        self.assertEqual(self.others("TimingSimpleCPU", module, options=options), plain)
        self.assertEqual(self.statistics()["system.cache.numBitFlips"], ["8"])


class FullSystem(Gem5Test):
    def test_a_register_fault_shows_on_the_uart(self):
        module = REG.format(listing("target=reg:s1,mask=2,at=pc:wait#500"))
        self.simulate(guest("bare.S"), module, options="--full-system")
        self.assertEqual(self.output("system.platform.terminal"), b"c")
