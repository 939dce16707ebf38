; The general registers by their numbers: r0w is ax, r3l is bl, r1d is ecx.

%macro __?number_registers?__ 2-*
  %xdefine __?suffix?__ %1
  %assign __?number?__ 0
  %rep %0 - 1
    %rotate 1
    %idefine r%[__?number?__]%[__?suffix?__] %1
    %assign __?number?__ __?number?__ + 1
  %endrep
%endmacro

__?number_registers?__ d, eax, ecx, edx, ebx, esp, ebp, esi, edi
__?number_registers?__ w, ax, cx, dx, bx, sp, bp, si, di
__?number_registers?__ b, al, cl, dl, bl
__?number_registers?__ l, al, cl, dl, bl
__?number_registers?__ h, ah, ch, dh, bh
