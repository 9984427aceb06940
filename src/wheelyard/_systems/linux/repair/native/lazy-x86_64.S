// A function jumps through its slot. At first that leads to lazy_bind, with its index in r11.
.macro lazy_entry name, index
  .globl \name
  .type \name, @function
\name:
  jmp *lazy_slots+8*\index(%rip)
lazy_first_\index:
  mov $\index, %r11d
  jmp lazy_bind
.endm

.text
// Keeps every argument register across the look-up. rax counts a variadic call's vectors.
lazy_bind:
  .irp r, rdi, rsi, rdx, rcx, r8, r9, rax
  push %\r
  .endr
  sub $128, %rsp
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movups %xmm\n, 16*\n(%rsp)
  .endr
  mov %r11, %rdi
  call lazy_resolve
  mov %rax, %r11
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movups 16*\n(%rsp), %xmm\n
  .endr
  add $128, %rsp
  .irp r, rax, r9, r8, rcx, rdx, rsi, rdi
  pop %\r
  .endr
  jmp *%r11
