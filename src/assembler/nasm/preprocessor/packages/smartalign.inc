; `align` with a few long instructions that do nothing, and a jump over a long gap.

; Takes the name of a set of fillers, then the filler of each length from one byte up.
%macro __?fillers?__ 2-*
  %xdefine __?set?__ %1
  %assign __?longest_%1?__ %0 - 1
  %assign __?length?__ 1
  %rep %0 - 1
    %rotate 1
    %define __?filler_%[__?set?__]_%[__?length?__]?__ %1
    %assign __?length?__ __?length?__ + 1
  %endrep
%endmacro

__?fillers?__ nop16, `\x90`
__?fillers?__ nop32, `\x90`
__?fillers?__ generic16, `\x90`, `\x89\xF6`, `\x8D\x74\0`, `\x8D\xB4\0\0`, `\x8D\xB4\0\0\x90`, \
    `\x8D\xB4\0\0\x89\xFF`, `\x8D\xB4\0\0\x8D\x7D\0`, `\x8D\xB4\0\0\x8D\xBD\0\0`
__?fillers?__ generic32, `\x90`, `\x89\xF6`, `\x8D\x76\0`, `\x8D\x74\x26\0`, `\x90\x8D\x74\x26\0`, \
    `\x8D\xB6\0\0\0\0`, `\x8D\xB4\x26\0\0\0\0`
__?fillers?__ k716, `\x90`, `\x66\x90`, `\x66\x66\x90`, `\x66\x66\x66\x90`, `\x8D\xB4\0\0\x90`, \
    `\x8D\xB4\0\0\x89\xFF`, `\x8D\xB4\0\0\x8D\x7D\0`, `\x8D\xB4\0\0\x8D\xBD\0\0`
__?fillers?__ k732, `\x90`, `\x8B\xC0`, `\x8D\x04\x20`, `\x8D\x44\x20\0`, `\x8D\x44\x20\0\x90`, \
    `\x8D\x80\0\0\0\0`, `\x8D\x04\x05\0\0\0\0`
__?fillers?__ k816, `\x90`, `\x66\x90`, `\x66\x66\x90`, `\x66\x66\x66\x90`
__?fillers?__ k832, `\x90`, `\x66\x90`, `\x66\x66\x90`, `\x66\x66\x66\x90`
__?fillers?__ p616, `\x90`, `\x66\x90`, `\x0F\x1F\0`, `\x0F\x1F\x40\0`
__?fillers?__ p632, `\x90`, `\x66\x90`, `\x0F\x1F\0`, `\x0F\x1F\x40\0`, `\x0F\x1F\x44\0\0`, \
    `\x66\x0F\x1F\x44\0\0`, `\x0F\x1F\x80\0\0\0\0`, `\x0F\x1F\x84\0\0\0\0\0`

%macro __?choose_mode?__ 2-*
  %xdefine __?asked?__ %1
  %rep %0 - 1
    %rotate 1
    %ifidni __?asked?__, %1
      %xdefine __?ALIGNMODE?__ %1
      %exitmacro
    %endif
  %endrep
  %error there is no alignment mode __?asked?__
%endmacro

; The mode, and the longest gap that is not jumped over.
%imacro alignmode 1-2
  __?choose_mode?__ %1, nop, generic, k7, k8, p6
  %ifidni %2, nojmp
    %assign __?longest_gap?__ -1
  %elifnempty %2
    %assign __?longest_gap?__ %2
  %else
    %assign __?longest_gap?__ %cond(%isidni(%1, generic), 8, 16)
  %endif
%endmacro

%imacro align 1
  sectalign %1
  %assign __?gap?__ ($$ - $) & ((%1) - 1)
  %if __?longest_gap?__ >= 0 && __?gap?__ > __?longest_gap?__
    jmp %%aligned
    times ($$ - $) & ((%1) - 1) nop
  %else
    %xdefine __?set?__ %[__?ALIGNMODE?__]%[__?BITS?__]
    %assign __?length?__ __?longest_%[__?set?__]?__
    times __?gap?__ / __?length?__ db __?filler_%[__?set?__]_%[__?length?__]?__
    %assign __?length?__ __?gap?__ % __?length?__
    %if __?length?__
      db __?filler_%[__?set?__]_%[__?length?__]?__
    %endif
  %endif
  %%aligned:
%endmacro

%defalias __ALIGNMODE__ __?ALIGNMODE?__
alignmode generic
