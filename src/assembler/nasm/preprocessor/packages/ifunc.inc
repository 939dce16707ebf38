; Logarithms to base 2. Of a number that is not a power of two, `e` is an error, `w` warns,
; `f` rounds down and `c` rounds up.

%idefine ilog2e(number) (__?ilog2e?__(number))
%idefine ilog2w(number) (__?ilog2w?__(number))
%idefine ilog2f(number) (__?ilog2f?__(number))
%idefine ilog2c(number) (__?ilog2c?__(number))
%idefine ilog2(number) ilog2e(number)
%idefine ilog2fw(number) ilog2w(number)
%idefine ilog2cw(number) (0 * ilog2w(number) + ilog2c(number))
