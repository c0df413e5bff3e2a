"""`upset replay --gdb`, with the real GDB and with packets of our own."""

import contextlib
import re
import shlex
import socket
import subprocess
from pathlib import Path

from harness import BUILD, UPSET, CliTest

BOARD = "--board virt"
TABLE = "target=var:table+8,kind=flip,mask=0x10,at=pc:seed#1"


def port_in(command):
    return int(re.search(r"127\.0\.0\.1:(\d+)", " ".join(command))[1])


def connect(command):
    return socket.create_connection(("127.0.0.1", port_in(command)), 60)


def framed(packet):
    return b"$%s#%02x" % (packet, sum(packet) % 256)


class Gdb(CliTest):
    @contextlib.contextmanager
    def stub(self, fault, machine="inorder", program="story", options=""):
        """Gives the GDB command that upset suggests."""
        (self.folder / "a.db").unlink(missing_ok=True)
        guest = f"{BUILD}/tests/guests/{program}"
        self.upset(f"run --fault {fault} --machine {machine} {options} -o a.db -- {guest}")
        with subprocess.Popen(
            [UPSET, "replay", "a.db", "0", "--gdb", "0"],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as server:
            try:
                yield shlex.split(server.stderr.readline().removeprefix("upset: waiting for"))
                self.assertEqual(server.wait(60), 0)
            finally:
                server.kill()

    def session(self, commands, *arguments):
        with self.stub(*arguments) as gdb:
            script = [word for command in commands for word in ["-ex", command]]
            done = subprocess.run(
                [*gdb, "-batch", "-nx", *script],
                env={"PATH": "/usr/bin:/bin"},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=120,
            )
        return done.stdout

    def test_one_step_shows_the_flip(self):
        # The program never uses this register.
        fault = "target=reg:ft11,kind=flip,mask=0x8000000000000000,at=insn:1000"
        show = "p $ft11.double"
        for machine in ["functional", "inorder", "o3"]:
            with self.subTest(machine):
                text = self.session([show, "stepi", show, "continue"], fault, machine)
                self.assertRegex(text, r"(?s)\$1 = 0\n.*\$2 = -0\n.*exited normally")

    def test_watchpoints_see_the_flip_and_its_reader(self):
        commands = ["watch table[2]", "continue", "delete", "rwatch table[2]", "continue", "bt"]
        for machine, program in [("inorder", "story.dynamic"), ("o3", "story")]:
            with self.subTest(machine):
                text = self.session(commands, TABLE, machine, program)
                self.assertIn("Old value = 3\nNew value = 19\n", text)
                self.assertRegex(text, r"(?s)Value = 19\n.* sum \(count=.*8\).* in main ")

    def test_breakpoints_and_writes(self):
        commands = ["break *sum", "continue", "set var table[0] = 1001", "set $a0 = 3", "finish"]
        for machine in ["inorder", "o3"]:
            with self.subTest(machine):
                text = self.session(commands, TABLE, machine)
                self.assertIn(f"Value returned is $1 = {1001 + 2 + 19}\n", text)

    def test_32_bit_firmware(self):
        commands = ["rwatch table[2]", "continue", "bt", "delete", "set $s11 = -2"]
        commands += ["p $s11", "p sizeof $pc", "continue"]
        text = self.session(commands, TABLE, "functional", "../board/story-rv32", BOARD)
        self.assertRegex(text, r"(?s)Value = 19\n.* in main .*\$1 = -2\n\$2 = 4\n.*exited normally")
        fault = "target=csr:mscratch,kind=flip,mask=0x100,at=insn:100"
        commands = ["p/x $mscratch", "stepi", "p/x $mscratch"]
        text = self.session(commands, fault, "inorder", "../board/story-rv32", BOARD)
        self.assertRegex(text, r"(?s)\$1 = 0x0\n.*\$2 = 0x100\n")

    def test_a_breakpoint_stops_at_the_first_instruction_of_a_handler(self):
        fault = "target=var:total,kind=flip,mask=1,at=insn:100"
        board = f"--board {Path(__file__).parents[1]}/board/part.toml --until time:3ms"
        commands = ["break *handle", "continue", "p/x $mcause"]
        text = self.session(commands, fault, "functional", "../board/part-rv32", board)
        self.assertRegex(text, r"\$1 = 0x8000000[7b]\n")

    def test_a_crash_can_be_inspected(self):
        fault = f"target=reg:a0,kind=flip,mask={1 << 40},at=pc:order#1"
        text = self.session(["continue", "p/x $a0 >> 40", "x/x $a0", "continue"], fault)
        self.assertRegex(text, r"received signal SIGSEGV.*\n.*order \(")
        self.assertRegex(text, r"(?s)\$1 = 0x1\n.*Cannot access.*terminated with signal SIGSEGV")

    def test_ctrl_c_stops_a_running_program(self):
        with self.stub(TABLE) as gdb, connect(gdb) as client:
            # A breakpoint makes it take single steps, so the signal comes before the end.
            client.sendall(framed(b"Z0,2,2") + framed(b"c") + b"\x03")
            with client.makefile("rb") as replies:
                self.assertEqual(replies.read(15), b"+" + framed(b"OK") + b"+" + framed(b"T02"))

    def test_wrong_packets_get_errors_and_the_port_is_on_loopback(self):
        with self.stub(TABLE) as gdb:
            port = port_in(gdb)
            with open("/proc/net/tcp") as sockets:
                self.assertIn(f": 0100007F:{port:04X} 00000000:0000 0A", sockets.read())
            self.refused(f"replay a.db 0 --gdb {port}", str(port))
            self.refused("replay a.db 0 --gdb 65536", "65535")
            with connect(gdb) as client:
                replies = client.makefile("rb")
                client.sendall(b"noise$g#00")
                self.assertEqual(replies.read(1), b"-")
                for packet in [
                    b"m0,4",
                    b"mffffffffffffffff,ffffffffffffffff",
                    b"m",
                    b"M10000,2:0",
                    b"M0,1:00",
                    b"P99=00",
                    b"P1=00",
                    b"Z9,0,0",
                    b"Z2,0,ffffffffffff",
                    b"qXfer:auxv:read::zz",
                ]:
                    client.sendall(framed(packet))
                    self.assertEqual(replies.read(8), b"+$E01#a6", packet)
                client.sendall(b"$#00$vFile:setfs:0#bf")
                self.assertEqual(replies.read(10), b"+$#00+$#00")
                replies.close()
