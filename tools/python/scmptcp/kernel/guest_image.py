"""What a guest boots: a kernel, perhaps one of Debian's, and an initramfs that hands over to this machine's root."""

import fcntl
import lzma
import os
import re
import shutil
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from scmptcp import console, packages
from scmptcp.errors import LauncherError

PACKAGES = ("busybox-static", "kmod")
MINIMUM_KERNEL = "linux-image-amd64"
"""The metapackage of the oldest kernel that the agent supports, Debian 12's own. Its cloud flavour has no 9p."""

# A guest cannot load modules on demand, since the root that it sees has none of its own.
_MODULES = (
    *("virtio_pci", "virtio_net", "virtio_console", "9pnet_virtio", "9p"),
    *("sch_ingress", "cls_bpf", "tcp_diag", "mptcp_diag", "veth", "tun", "tcp_bbr"),
)
_INIT = """#!/busybox sh
set -e
for module in /modules/*; do [ ! -e "$module" ] || /busybox insmod "$module"; done
/busybox mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=262144 root /root
for pair in proc:proc sysfs:sys devtmpfs:dev tmpfs:run; do /busybox mount -t "${pair%:*}" none "/root/${pair#*:}"; done
/busybox ln -s /proc/self/fd /root/dev/fd
/busybox cp /server.py /root/run/guest_server.py
echo 7 > /root/proc/sys/kernel/printk
export PATH=/usr/sbin:/usr/bin:/sbin:/bin TMPDIR=/run
exec /busybox switch_root /root /usr/bin/python3 -I -S /run/guest_server.py
"""
# Fields of the x86 boot protocol's header.
_SETUP_SECTORS_AT, _PAYLOAD_AT, _SECTOR_BYTES = 0x1F1, 0x248, 512


@dataclass(frozen=True)
class Kernel:
    image: Path
    modules: tuple[Path, ...] = ()
    """In the order of their loading."""


def _output(*argv: str | Path, cwd: Path | None = None) -> str:
    environment = {**os.environ, "LC_ALL": "C", "PATH": os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin"}
    done = subprocess.run(argv, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise LauncherError(f"{' '.join(map(str, argv))} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def _resolve(metapackage: str) -> str:
    if found := re.search(r"Depends: (linux-image-\S+)", _output("apt-cache", "depends", metapackage)):
        return found[1]
    raise LauncherError(f"apt knows of no kernel behind {metapackage}: run apt-get update")


def _decompressed(image: bytes) -> bytes:
    """The ELF kernel inside an xz bzImage, which QEMU starts directly. Emulating its decompression takes seconds."""
    [offset] = struct.unpack_from("<I", image, _PAYLOAD_AT)
    payload = image[(image[_SETUP_SECTORS_AT] + 1) * _SECTOR_BYTES + offset :]
    return lzma.LZMADecompressor().decompress(payload) if payload.startswith(b"\xfd7zXZ") else image


def _unpack(package: str, folder: Path) -> None:
    release = package.removeprefix("linux-image-")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        tree, kept = Path(scratch, "tree"), Path(scratch, "kept")
        _output("apt-get", "download", package, cwd=Path(scratch))
        _output("dpkg-deb", "--extract", next(Path(scratch).glob("*.deb")), tree)
        if not (tree / "lib").exists():
            (tree / "lib").symlink_to("usr/lib")
        _output("depmod", "--basedir", tree, release)
        options = ["--config", os.devnull, "--dirname", str(tree), "--set-version", release, "--show-depends", "--all"]
        needed = re.findall(r"^insmod (.+?) *$", _output("modprobe", *options, *_MODULES), re.MULTILINE)
        kept.mkdir()
        (kept / "kernel").write_bytes(_decompressed((tree / f"boot/vmlinuz-{release}").read_bytes()))
        for number, module in enumerate(map(Path, dict.fromkeys(needed))):
            code = lzma.decompress(module.read_bytes()) if module.suffix == ".xz" else module.read_bytes()
            (kept / f"{number:02}-{module.name.removesuffix('.xz')}").write_bytes(code)
        shutil.rmtree(folder, ignore_errors=True)
        kept.rename(folder)


def stock(metapackage: str = MINIMUM_KERNEL) -> Kernel:
    """Debian's current kernel of that name. It is downloaded once into the user's cache, and never installed."""
    packages.require(PACKAGES)
    package = _resolve(metapackage)
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "scmptcp", "stock", package)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        listing = folder / "modules"
        if not listing.exists() or tuple(listing.read_text().split()) != _MODULES:
            console.say(f"Fetching {package}")
            _unpack(package, folder)
            listing.write_text("\n".join(_MODULES))
    return Kernel(folder / "kernel", tuple(sorted(folder.glob("*.ko"))))


def write_initramfs(kernel: Kernel, archive: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, archive.open("wb") as output:
        tree = Path(scratch)
        for name in ("modules", "root"):
            (tree / name).mkdir()
        for module in kernel.modules:
            shutil.copy(module, tree / "modules")
        shutil.copy("/bin/busybox", tree)
        shutil.copy(Path(__file__).with_name("guest_server.py"), tree / "server.py")
        (tree / "init").write_text(_INIT)
        (tree / "init").chmod(0o755)
        names = "".join(f"{path.relative_to(tree)}\n" for path in sorted(tree.rglob("*"))).encode()
        command = ["/bin/busybox", "cpio", "-o", "-H", "newc"]
        subprocess.run(command, cwd=tree, input=names, stdout=output, stderr=subprocess.DEVNULL, check=True)
