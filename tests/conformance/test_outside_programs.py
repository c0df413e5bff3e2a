"""Programs by others behave as under qemu-riscv64. docs/programs.md says where they come from."""

import gzip
import io
import shlex
import tarfile

from comparison import Comparison, make_sample_files, outside_folder

APPLETS = r"""
awk -F: '{ sum += $3; seen[substr($1, 1, 1)]++ } END { print sum, sum / 7, seen["a"] }' table
awk '{ printf "%08.3f\n", $1 / 7 > "sevenths" }' numbers
base64 tree/deep/c
basename /a/b.c .c
bzip2 words
cal 2 2024
cat words - link
chmod -R go-r tree
cmp words link
cp -r tree copy
cp -a tree link words tree/../spare
cp words numbers
cut -d: -f1,3 table
date -u -d @1000000000
dc -e '2 100 ^ p'
dd if=words of=part bs=100 skip=3 seek=2 count=7
dd if=/dev/zero of=words bs=1 seek=4090 count=20 conv=notrunc
diff -r tree tree
dos2unix words
expand table
expr 6 * 7
factor 600851475143
find tree -name '*.txt'
find . -type f -size +20 -name c
find tree -maxdepth 1 -type d
fold -w 5 table
grep -cE '^[a-f]word[0-9]{2}$' words
grep -r second tree
gunzip packed.gz
gunzip -c packed.gz
gzip -9 words
head -n 5 words numbers
hexdump -C tree/deep/c
ln words hard
ln -s tree/a soft
ls
ls -aRF tree
md5sum words numbers
mkdir -p one/two/three
mv words renamed
mv words numbers tree
mv tree elsewhere
nl table
od -An -td4 tree/deep/c
paste numbers table
printf '%5.2f %x\n' 3.14159 255
pwd
readlink -f link
realpath tree/deep/../a
rev table
rm -r tree words
rmdir spare
sed -e 's/word\([0-9]*\)/<\1>/' -e 10q words
sed -i 's/a/A/g' words
seq 1 0.25 3
sh -c 'for n in 1 2 3; do echo $((n * n)) >> squares; done; read a < squares; echo $a tree/*'
sha1sum words
sha256sum words
sha512sum -
sleep 0.01
sort words
sort -n -u -o sorted numbers
stat -c '%n %s %a %F %h' words link tree/a
strings tree/deep/c
tac table
tail -c 100 words
tar -tf archive.tar
tar -xf archive.tar
tee first second
test -d tree -a -L link
touch words fresh
tr a-z A-Z
truncate -s 20000 words
uname -sm
uniq -c words
wc words numbers -
xxd table
"""

BUILTINS = r"""
echo $((2 ** 40 / 7)) {a..e}{1,2}; printf '%q %05d %.3e\n' 'a b' 42 1234.5
declare -A m=([x]=1 [y]=2); a=(3 1 2); a+=(9); echo ${m[y]} ${#a[@]} ${a[@]:1:2}
f() { (($1 < 2)) && { r=1; return; }; f $(($1 - 1)); r=$((r * $1)); }; f 15; echo $r
s=hello_world; echo ${s^^} ${s/o/0} ${s%_*} ${#s}; [[ $s =~ (l+)o ]] && echo ${BASH_REMATCH[1]}
while IFS=: read -r name n square; do echo $square $name; done < table > swapped
mapfile -t lines < words; echo ${#lines[@]} ${lines[700]}; read -r line; echo "$line"
read a b <<< 'here string'; echo $b $a; printf -v x %s%s $a $b; echo $x >&2
exec 3> log 4< numbers; read -u 4 n; echo $n >&3; exec 3>&-; echo more >> log
shopt -s globstar; echo **/*; cd tree/deep; pwd; cd ..; echo *; pushd deep; popd
trap 'echo caught' USR1; trap 'echo leaving' EXIT; kill -USR1 $$; echo after
[ -f words -a -d tree -a -L link -a ! -e absent ] && echo yes; umask 027; : > made; umask
echo 'x=sourced' > script; . ./script; eval 'echo $x'; type echo; let 'y = 1 << 5'; echo $y
set -- -a -b value; while getopts ab: o; do case $o in a) echo A;; b) echo $OPTARG;; esac; done
echo lost > absent/file; cd absent; ulimit -n 20; ulimit -n; echo discarded > /dev/null
"""


def make_files_and_archives(work):
    make_sample_files(work)
    (work / "spare").mkdir()
    (work / "packed.gz").write_bytes(gzip.compress((work / "words").read_bytes(), mtime=0))
    with tarfile.open(work / "archive.tar", "w") as archive:
        for name in ("unpacked/one", "unpacked/inner/two", "words"):
            member = tarfile.TarInfo(name)
            member.size = len(name)
            archive.addfile(member, io.BytesIO(name.encode()))


class OutsidePrograms(Comparison):
    def test_mibench(self):
        self.compare_manifest(outside_folder("UPSET_MIBENCH") / "runs.toml")

    def test_busybox(self):
        busybox = outside_folder("UPSET_DEBIAN") / "usr/bin/busybox"
        for line in APPLETS.strip().splitlines():
            with self.subTest(line):
                self.compare([busybox, *shlex.split(line)], make_files_and_archives, b"in\nput\n")
        self.compare([busybox, "cat", "absent"], status=1)
        self.compare([busybox, "diff", "-L1", "-L2", "tree/a", "tree/b.txt"], status=1)
        # An archive holds owners and times, in the header that follows the name and the mode.
        owners_and_times = rb"(?s)(?<=0000644\0).{404}"
        self.compare([busybox, "tar", "-c", "words", "tree/a"], mask=owners_and_times)

    def test_bash(self):
        bash = outside_folder("UPSET_DEBIAN") / "usr/bin/bash-static"
        for line in BUILTINS.strip().splitlines():
            with self.subTest(line):
                self.compare([bash, "-c", line], stdin=b"in\nput\n")
        self.compare([bash], stdin=b"read x\nfrom the script\necho $x\nexit 3\n", status=3)
