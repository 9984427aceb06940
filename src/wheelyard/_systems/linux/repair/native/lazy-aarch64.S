// A function jumps through its slot. At first that leads to lazy_bind, with its index in x17.
.macro lazy_entry name, index
  .globl \name
  .type \name, %function
\name:
  adrp x16, lazy_slots+8*\index
  add x16, x16, :lo12:lazy_slots+8*\index
  ldar x16, [x16]
  br x16
lazy_first_\index:
  mov x17, #\index
  b lazy_bind
.endm

.text
.balign 4
// Keeps every argument register across the look-up. x8 points to a large result.
lazy_bind:
  stp x29, x30, [sp, #-224]!
  mov x29, sp
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8
  str x\n, [sp, #16+8*\n]
  .endr
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  str q\n, [sp, #96+16*\n]
  .endr
  mov x0, x17
  bl lazy_resolve
  mov x16, x0
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  ldr q\n, [sp, #96+16*\n]
  .endr
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8
  ldr x\n, [sp, #16+8*\n]
  .endr
  ldp x29, x30, [sp], #224
  br x16
