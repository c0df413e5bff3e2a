"""Our examples and test guests behave as under qemu-riscv64."""

import signal

from comparison import BUILD, ROOT, Comparison


class OwnPrograms(Comparison):
    def compare_guest(self, name, *arguments, **options):
        for linking in ("", ".dynamic"):
            with self.subTest(name + linking, arguments=arguments):
                self.compare([BUILD / "tests/guests" / (name + linking), *arguments], **options)

    def test_examples(self):
        self.compare_manifest(ROOT / "examples/runs.toml", BUILD / "examples")

    def test_files(self):
        self.compare_guest("linux_files", stdin=b"from standard input")

    def test_names(self):
        self.compare_guest("linux_names")

    def test_random_changes_to_files(self):
        for seed in range(60):
            with self.subTest(seed):
                self.compare([BUILD / "tests/guests/linux_random", str(seed), str(20 + 10 * seed)])

    def test_memory(self):
        self.compare_guest("linux_memory")

    def test_signals(self):
        self.compare_guest("linux_signals")

    def test_arguments_and_exit_status(self):
        self.compare_guest("linux_process", "exit", "", "two words", "--help", "né", status=42)

    def test_fatal_signals(self):
        for ending, number in {
            "abort": signal.SIGABRT,
            "terminate": signal.SIGTERM,
            "store": signal.SIGSEGV,
            "illegal": signal.SIGILL,
            "breakpoint": signal.SIGTRAP,
            "pipe": signal.SIGPIPE,
        }.items():
            self.compare_guest("linux_process", ending, status=128 + number)
