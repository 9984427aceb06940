// Stands in for the static part of Microsoft's C and C++ runtime, as far as LLVM's libraries call
// it. The larger part, which is in DLLs, is the real one. This is for tests only.

#pragma comment(lib, "ucrtbase.lib")
#pragma comment(lib, "vcruntime140.lib")
#pragma comment(lib, "vcruntime140_1.lib")
#pragma comment(lib, "kernel32.lib")

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using Function = void (*)();

extern "C" {
void *malloc(size_t), free(void *), *_aligned_malloc(size_t, size_t), _aligned_free(void *), abort();
int memcmp(const void *, const void *, size_t), _crt_atexit(Function);
void *LoadLibraryA(const char *), *GetProcAddress(void *, const char *), *LocalFree(void *);
void AcquireSRWLockExclusive(void *), ReleaseSRWLockExclusive(void *), Sleep(u32);
void AcquireSRWLockShared(void *), ReleaseSRWLockShared(void *);
int InitOnceBeginInitialize(void *, u32, int *, void **), InitOnceComplete(void *, u32, void *);
u32 FormatMessageA(u32, void *, u32, u32, char **, u32, void *);
extern char __ImageBase[];
}

// Start-up. The linker sorts sections by what follows the $, so these enclose all the others.

#define IN(name) __attribute__((section(name), used))
IN(".CRT$XCA") static Function first_constructor[1];
IN(".CRT$XCZ") static Function last_constructor[1];
IN(".tls") static char first_thread_local;
IN(".tls$ZZZ") static char last_thread_local;

extern "C" {
u32 _tls_index;
extern const void *const _tls_used[5] = {&first_thread_local, &last_thread_local, &_tls_index};
int _fltused;
u64 __security_cookie = 0x2b992ddfa232;
asm(".globl __security_check_cookie, _alloca_probe\n" // Both must keep every register.
    "__security_check_cookie: ret\n"
    "_alloca_probe: jmp __chkstk");

void run_constructors() {
  for (Function volatile *each = first_constructor; each != last_constructor; each++)
    if (*each)
      (*each)();
}

int _DllMainCRTStartup(void *, u32 reason, void *) {
  if (reason == 1) // DLL_PROCESS_ATTACH
    run_constructors();
  return 1;
}

int atexit(Function function) { return _crt_atexit(function); }

// A function's static variables, for one thread. A guard is 0 before, -1 during, and then lower
// than each thread's epoch.
__declspec(thread) int _Init_thread_epoch = -2;
void _Init_thread_header(int *guard) { *guard = *guard ? *guard : -1; }
void _Init_thread_footer(int *guard) { *guard = -2; }

// Fills the slot of a delay-loaded function that is imported by name.
struct DelayLoaded { u32 attributes, name, handle, slots, names; };
void *__delayLoadHelper2(DelayLoaded *dll, void **slot) {
  u64 *names = (u64 *)(__ImageBase + dll->names);
  const char *name = __ImageBase + names[slot - (void **)(__ImageBase + dll->slots)] + 2;
  return *slot = GetProcAddress(LoadLibraryA(__ImageBase + dll->name), name);
}

#define POSIX_NAME(name) void _##name(); Function __imp_##name = _##name;
POSIX_NAME(close) POSIX_NAME(lseek) POSIX_NAME(read) POSIX_NAME(strdup) POSIX_NAME(write)

// What uuid.lib would hold. LLVM needs them only to find or remove folders.
extern const u32 CLSID_FileOperation[4] = {}, FOLDERID_LocalAppData[4] = {}, FOLDERID_Profile[4] = {};

// Threads and errors.

void _Smtx_lock_exclusive(void *lock) { AcquireSRWLockExclusive(lock); }
void _Smtx_unlock_exclusive(void *lock) { ReleaseSRWLockExclusive(lock); }
void _Smtx_lock_shared(void *lock) { AcquireSRWLockShared(lock); }
void _Smtx_unlock_shared(void *lock) { ReleaseSRWLockShared(lock); }
void _Thrd_sleep_for(u32 milliseconds) { Sleep(milliseconds); }
int __std_init_once_begin_initialize_clr(void *once, u32 flags, int *pending, void **context) {
  return InitOnceBeginInitialize(once, flags, pending, context);
}
int __std_init_once_complete_clr(void *once, u32 flags, void *context) {
  return InitOnceComplete(once, flags, context);
}
void __std_init_once_link_alternate_names_and_abort() { abort(); }
size_t __std_system_error_allocate_message(u32 error, char **text) {
  return FormatMessageA(0x1300, nullptr, error, 0, text, 0, nullptr); // Allocate; the system's.
}
void __std_system_error_deallocate_message(char *text) { LocalFree(text); }
}

// Memory and types.

namespace std {
enum class align_val_t : size_t {};
struct nothrow_t {};
extern const nothrow_t nothrow = {};
class _Facet_base;
void _Facet_Register(_Facet_base *) {} // The real one has the facet freed at exit.
}
void *operator new(size_t size) { return malloc(size); }
void *operator new[](size_t size) { return malloc(size); }
void *operator new(size_t size, const std::nothrow_t &) noexcept { return malloc(size); }
void *operator new(size_t size, std::align_val_t to, const std::nothrow_t &) noexcept {
  return _aligned_malloc(size, size_t(to));
}
void operator delete(void *block) noexcept { free(block); }
void operator delete[](void *block) noexcept { free(block); }
void operator delete(void *block, size_t) noexcept { free(block); }
void operator delete[](void *block, size_t) noexcept { free(block); }
void operator delete(void *block, size_t, std::align_val_t) noexcept { _aligned_free(block); }
extern const Function type_info_table[1] asm("??_7type_info@@6B@") = {abort};

// <algorithm> calls these for arrays of integers. A name ends in the size of an element.

template <class T> void swap(T &a, T &b) { T old = a; a = b; b = old; }
template <class T> T *best(T *at, T *end, bool is_highest) {
  T *found = at;
  for (; at != end; at++)
    if (is_highest ? *at > *found : *at < *found)
      found = at;
  return found;
}

#define ALGORITHMS(N, T, Signed) \
  T *__std_find_trivial_##N(T *at, T *end, T value) { \
    while (at != end && *at != value) at++; \
    return at; \
  } \
  size_t __std_count_trivial_##N(T *at, T *end, T value) { \
    size_t count = 0; \
    while (at != end) count += *at++ == value; \
    return count; \
  } \
  size_t __std_mismatch_##N(T *a, T *b, size_t count) { \
    size_t same = 0; \
    while (same != count && a[same] == b[same]) same++; \
    return same; \
  } \
  T *__std_remove_##N(T *at, T *end, T value) { \
    T *kept = at; \
    for (; at != end; at++) if (*at != value) *kept++ = *at; \
    return kept; \
  } \
  void __std_replace_##N(T *at, T *end, T old, T value) { \
    for (; at != end; at++) if (*at == old) *at = value; \
  } \
  void __std_reverse_trivially_swappable_##N(T *at, T *end) { \
    while (at != end && at != --end) swap(*at++, *end); \
  } \
  void *__std_max_element_##N(T *at, T *end, bool is_signed) { \
    return is_signed ? (T *)best((Signed *)at, (Signed *)end, true) : best(at, end, true); \
  } \
  T __std_max_##N##u(T *at, T *end) { return *best(at, end, true); } \
  T __std_min_##N##u(T *at, T *end) { return *best(at, end, false); } \
  Signed __std_min_##N##i(Signed *at, Signed *end) { return *best(at, end, false); }

extern "C" {
ALGORITHMS(1, u8, signed char)
ALGORITHMS(2, u16, short)
ALGORITHMS(4, u32, int)
ALGORITHMS(8, u64, long long)

void __std_swap_ranges_trivially_swappable_noalias(u8 *at, u8 *end, u8 *other) {
  while (at != end) swap(*at++, *other++);
}
void __std_reverse_copy_trivially_copyable_1(u8 *start, u8 *end, u8 *copy) {
  while (end != start) *copy++ = *--end;
}
float *__std_min_element_f(float *at, float *end, bool) { return best(at, end, false); }
struct Extremes { void *first_lowest, *last_highest; };
Extremes __std_minmax_element_8(u64 *at, u64 *end, bool is_signed) {
  u64 sign = u64(is_signed) << 63; // With that bit flipped, signed numbers sort as unsigned ones.
  u64 *lowest = at, *highest = at;
  for (; at != end; at++) {
    if ((*at ^ sign) < (*lowest ^ sign)) lowest = at;
    if ((*at ^ sign) >= (*highest ^ sign)) highest = at;
  }
  return {lowest, highest};
}
u8 *__std_search_1(u8 *at, u8 *end, u8 *part, size_t length) {
  for (; size_t(end - at) >= length; at++)
    if (!memcmp(at, part, length)) return at;
  return end;
}
u8 *__std_find_end_1(u8 *start, u8 *end, u8 *part, size_t length) {
  for (u8 *stop = end; size_t(stop - start) >= length; stop--)
    if (!memcmp(stop - length, part, length)) return stop - length;
  return end;
}
u8 *__std_find_last_trivial_1(u8 *start, u8 *end, u8 value) {
  return __std_find_end_1(start, end, &value, 1);
}
size_t __std_find_first_of_trivial_pos_1(u8 *text, size_t length, u8 *set, size_t count) {
  for (size_t at = 0; at != length; at++)
    if (__std_find_trivial_1(set, set + count, text[at]) != set + count) return at;
  return size_t(-1);
}
}
