"""The numbers of the Mach-O format, named as in <mach-o/loader.h> and <mach-o/nlist.h>."""

import struct

MH_MAGIC_64 = b"\xcf\xfa\xed\xfe"

MH_EXECUTE = 2
MH_DYLIB = 6
MH_BUNDLE = 8
MH_DSYM = 10
MH_TWOLEVEL = 0x80
MH_WEAK_DEFINES = 0x8000

LC_SYMTAB = 0x2
LC_DYSYMTAB = 0xB
LC_LOAD_DYLIB = 0xC
LC_ID_DYLIB = 0xD
LC_SEGMENT_64 = 0x19
LC_UUID = 0x1B
LC_CODE_SIGNATURE = 0x1D
LC_SEGMENT_SPLIT_INFO = 0x1E
LC_LAZY_LOAD_DYLIB = 0x20
LC_DYLD_INFO = 0x22
LC_VERSION_MIN_MACOSX = 0x24
LC_FUNCTION_STARTS = 0x26
LC_DATA_IN_CODE = 0x29
LC_SOURCE_VERSION = 0x2A
LC_DYLIB_CODE_SIGN_DRS = 0x2B
LC_BUILD_VERSION = 0x32
LC_LOAD_WEAK_DYLIB = 0x80000018
LC_RPATH = 0x8000001C
LC_REEXPORT_DYLIB = 0x8000001F
LC_DYLD_INFO_ONLY = 0x80000022
LC_LOAD_UPWARD_DYLIB = 0x80000023
LC_DYLD_EXPORTS_TRIE = 0x80000033
LC_DYLD_CHAINED_FIXUPS = 0x80000034
LINKS_LIBRARY = (
    *(LC_LOAD_DYLIB, LC_LOAD_WEAK_DYLIB, LC_REEXPORT_DYLIB),
    *(LC_LOAD_UPWARD_DYLIB, LC_LAZY_LOAD_DYLIB),
)

N_EXT = 0x01
N_TYPE = 0x0E
N_INDR = 0x0A
N_PEXT = 0x10
N_OSO = 0x66
N_STAB = 0xE0
N_WEAK_REF = 0x40
N_REF_TO_WEAK = 0x80

# Among the flags of an entry of the export trie.
EXPORT_WEAK_DEFINITION = 0x04
EXPORT_REEXPORT = 0x08

# The layouts of a 64-bit file.
HEADER_SIZE = 32
COMMAND = struct.Struct("<II")  # Every load command starts with its kind and its size.
SEGMENT = struct.Struct("<8x16sQQQQ8xI4x")  # Name, address, size, offset, size in file, sections.
SECTION = struct.Struct("<16s16s8xQI28x")  # Name, segment, size, offset.
SYMBOL = struct.Struct("<IBBHQ")  # Offset of the name, type, section, description, value.
