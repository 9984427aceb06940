"""As much of macOS's C library as LLVM's JIT calls, for the emulator."""

import re

_HEAP = 0x4000_0000
_HEAP_SIZE = 0x1000_0000
_PAGE = 0x4000
_SC_PAGESIZE = 29
_UNAME_FIELD = 256
_NOT_FOUND = 0
_FAILED = -1
# Nothing is ever freed, there is one thread and one locale, and unicorn notices new code by itself.
_NEEDLESS = re.compile(
    r"free|munmap|_Zd[al]Pv.*|pthread_(mutex|mutexattr|rwlock|cond)_.*|__cxa_atexit|_tlv_atexit"
    r"|mprotect|sys_icache_invalidate|__(de)?register_frame|dlclose|mbtowc_l"
)


class LibSystem:
    def __init__(self, cpu):
        self._cpu = cpu
        cpu.mem_map(_HEAP, _HEAP_SIZE)
        self._free = _HEAP
        self._sizes = {}
        self._errno = self.malloc(8)
        self.thread_data = {}  # Where each image's starts. Its number is an address's upper half.

    def function(self, name):
        if _NEEDLESS.fullmatch(name):
            return self._succeed
        if re.fullmatch(r"_Zn[aw]m.*", name):
            return self._new_aligned if "align_val_t" in name else self.malloc
        found = getattr(self, name.lstrip("_"), None)
        assert found, f"the emulator has no {name}"
        return found

    def pointer(self, address):
        return int.from_bytes(self._cpu.mem_read(address, 8), "little")

    def set_pointer(self, address, value):
        self._cpu.mem_write(address, value.to_bytes(8, "little"))

    def _read(self, address, size):
        return bytes(self._cpu.mem_read(address, size))

    def _string(self, address):
        return self._read(address, self.strlen(address))

    def _succeed(self):
        return 0

    def _new_aligned(self, size, alignment):
        address = self._free + -self._free % max(alignment, 16)
        self._free = address + max(size, 1)
        self._sizes[address] = size
        return address

    def malloc(self, size):
        return self._new_aligned(size, 16)

    def calloc(self, count, size):
        return self.malloc(count * size)

    def realloc(self, old, size):
        return self.memmove(self.malloc(size), old, min(size, self._sizes[old]) if old else 0)

    def mmap(self, _, size):
        return self._new_aligned(size, _PAGE)

    def memmove(self, target, source, size):
        if size:
            self._cpu.mem_write(target, self._read(source, size))
        return target

    memcpy = memcpy_chk = memmove

    def memset(self, target, byte, size):
        self._cpu.mem_write(target, bytes([byte & 0xFF]) * size)
        return target

    def bzero(self, target, size):
        self.memset(target, 0, size)

    def memset_pattern16(self, target, pattern, size):
        self._cpu.mem_write(target, (self._read(pattern, 16) * (size // 16 + 1))[:size])

    def memcmp(self, first, second, size):
        return _compare(self._read(first, size), self._read(second, size))

    def memchr(self, start, byte, size):
        at = self._read(start, size).find(byte & 0xFF)
        return start + at if at >= 0 else _NOT_FOUND

    def strlen(self, start):
        end = start
        while not (nul := self.memchr(end, 0, 32)):
            end += 32
        return nul - start

    def strcmp(self, first, second):
        return _compare(self._string(first), self._string(second))

    def getenv(self):
        return _NOT_FOUND

    def lseek(self):
        """There are no files. LLVM's standard streams ask this as they are set up."""
        return _FAILED

    fstat = lseek

    def uname(self, fields):
        """LLVM takes the version in its triple from the third field."""
        self.memset(fields, 0, 5 * _UNAME_FIELD)
        self._cpu.mem_write(fields + 2 * _UNAME_FIELD, b"23.6.0")
        return 0

    def dlopen(self):
        """The JIT opens the process itself, in case its code calls out."""
        return _HEAP

    def dlsym(self):
        return _NOT_FOUND

    def getpagesize(self):
        return _PAGE

    def sysconf(self, name):
        assert name == _SC_PAGESIZE, f"the emulator has no sysconf({name})"
        return _PAGE

    def error(self):
        return self._errno

    def chkstk_darwin(self):
        """The whole stack is mapped. The caller expects every register to stay as it is."""

    def tlv_bootstrap(self, descriptor):
        """With one thread, a thread-local variable can live where its initial value is."""
        return self.thread_data[descriptor >> 32] + self.pointer(descriptor + 16)

    def cxa_guard_acquire(self, guard):
        return int(self._read(guard, 1) == b"\0")

    def cxa_guard_release(self, guard):
        self.memset(guard, 1, 1)


def _compare(first, second):
    return (first > second) - (first < second)
