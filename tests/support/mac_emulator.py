"""Runs a function of an arm64 Mach-O file in unicorn, with a real libc++ beside it.

It shows that a link kept all that one run needs. It is not dyld: there is no Python, no second
thread, no exception and no search for libraries. A call that it cannot serve is an error.
"""

import struct

import unicorn
from macholib import mach_o
from macholib.MachO import MachO
from unicorn import arm64_const as arm

from support.libsystem import LibSystem

_IMAGES = 0x1_0000_0000  # The first is here, the second at twice this, and so on.
_STUBS = 0x1000_0000  # One `ret` for each function of the system.
_STACK = 0x2000_0000
_REGION = 0x100_0000  # The size of those two.
_RET = 0xD65F03C0
_ARGUMENTS = [getattr(arm, f"UC_ARM64_REG_X{number}") for number in range(8)]
_FLOATING_POINT_ON = 3 << 20  # In the register CPACR_EL1.
_SECTION_TYPE = 0xFF  # The mask for a section's flags.
_INIT_POINTERS = 0x9
_INIT_OFFSETS = 0x16
_THREAD_DATA = (0x11, 0x12)  # With and without initial values.


class Emulator:
    def __init__(self, xcode, file):
        self._cpu = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
        self._cpu.ctl_set_cpu_model(arm.UC_CPU_ARM64_MAX)
        self._cpu.reg_write(arm.UC_ARM64_REG_CPACR_EL1, _FLOATING_POINT_ON)
        self._cpu.mem_map(_STACK, _REGION)
        self._cpu.mem_map(_STUBS, _REGION)
        self._cpu.hook_add(unicorn.UC_HOOK_CODE, self._serve, begin=_STUBS, end=_STUBS + _REGION)
        self._xcode = xcode
        self._symbols = {}
        self._stubs = {}
        self._return = self._address_of("the caller")
        self.system = LibSystem(self._cpu)
        self.constructors = 0
        for number, image in enumerate((xcode.libcxx, file), 1):
            self._load(image, number * _IMAGES)

    def call(self, name, *arguments):
        """Call a C function whose arguments and result are 64-bit integers."""
        result = self._run(self._symbols[f"_{name}"], *arguments)
        return struct.unpack("<q", struct.pack("<Q", result))[0]

    def _load(self, file, base):
        sections = self._map(file, base)
        for line in self._xcode.objdump("--exports-trie", file).splitlines():
            if line.startswith("0x"):  # The others pass on a symbol of libc++abi.
                address, name, *_ = line.split()
                self._symbols.setdefault(name, base + int(address, 16))
        self._fix_up(file, base)
        for section in sections:
            start = base + section.addr
            if section.flags & _SECTION_TYPE in _THREAD_DATA:
                self.system.thread_data.setdefault(base // _IMAGES, start)
        for section in sections:
            for constructor in self._constructors(section, base):
                self._run(constructor)
                self.constructors += 1

    def _constructors(self, section, base):
        kind = section.flags & _SECTION_TYPE
        if kind not in (_INIT_POINTERS, _INIT_OFFSETS):
            return []
        listed = self._cpu.mem_read(base + section.addr, section.size)
        if kind == _INIT_POINTERS:
            return [pointer for (pointer,) in struct.iter_unpack("<Q", listed)]
        return [base + offset for (offset,) in struct.iter_unpack("<I", listed)]

    def _map(self, file, base):
        data = file.read_bytes()
        (header,) = MachO(file, allow_unknown_load_commands=True).headers
        sections = []
        for command, segment, own_sections in header.commands:
            if command.cmd == mach_o.LC_SEGMENT_64:
                self._cpu.mem_map(base + segment.vmaddr, segment.vmsize)
                contents = data[segment.fileoff : segment.fileoff + segment.filesize]
                self._cpu.mem_write(base + segment.vmaddr, contents)
                sections += own_sections
        return sections

    def _fix_up(self, file, base):
        """Apply the tables that LLVM reads from the file. Each row has an address third."""
        for words in self._rows(file, "--rebase"):
            address = base + int(words[2], 16)
            self.system.set_pointer(address, base + self.system.pointer(address))
        for words in self._rows(file, "--lazy-bind"):
            self.system.set_pointer(base + int(words[2], 16), self._address_of(words[4]))
        for words in self._rows(file, "--bind"):
            target = self._address_of(words[6]) + int(words[4])
            self.system.set_pointer(base + int(words[2], 16), target)
        for words in self._rows(file, "--dyld-info"):  # Chained fixups, in place of those three.
            if words[4] == "rebase":
                target = base + int(words[5], 16)
            else:
                target = self._address_of(words[7]) + int(words[5], 16)
            self.system.set_pointer(base + int(words[2], 16), target)

    def _rows(self, file, table):
        rows = map(str.split, self._xcode.objdump(table, file).splitlines())
        return [words for words in rows if words and words[0].startswith("__")]

    def _address_of(self, name):
        """What no loaded file defines gets a stub. One for a variable just holds a constant."""
        if name not in self._symbols:
            address = _STUBS + 64 * len(self._stubs)
            self._cpu.mem_write(address, struct.pack("<I", _RET))
            self._stubs[address] = name
            self._symbols[name] = address
        return self._symbols[name]

    def _run(self, address, *arguments):
        for register, value in zip(_ARGUMENTS, arguments, strict=False):
            self._cpu.reg_write(register, value % 2**64)
        self._cpu.reg_write(arm.UC_ARM64_REG_SP, _STACK + _REGION)
        self._cpu.reg_write(arm.UC_ARM64_REG_LR, self._return)
        self._cpu.emu_start(address, self._return)
        return self._cpu.reg_read(arm.UC_ARM64_REG_X0)

    def _serve(self, cpu, address, *_):
        function = self.system.function(self._stubs[address].removeprefix("_"))
        wanted = function.__code__.co_argcount - 1
        result = function(*map(cpu.reg_read, _ARGUMENTS[:wanted]))
        if result is not None:
            cpu.reg_write(arm.UC_ARM64_REG_X0, result % 2**64)
