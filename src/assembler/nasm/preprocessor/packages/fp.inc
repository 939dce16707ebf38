; Short names for the special floating-point values and the conversions to bits.

%define Inf __?Infinity?__
%define NaN __?QNaN?__

%macro __?shorten?__ 1-*
  %rep %0
    %define %1 __?%1?__
    %rotate 1
  %endrep
%endmacro

__?shorten?__ QNaN, SNaN

%macro __?shorten_conversions?__ 1-*
  %rep %0
    %define %1(number) __?%1?__(number)
    %rotate 1
  %endrep
%endmacro

__?shorten_conversions?__ float8, float16, bfloat16, float32, float64, float80m, float80e, float128l, float128h

%imacro bf16 1-*
  %rep %0
    dw __?bfloat16?__(%1)
    %rotate 1
  %endrep
%endmacro
