; The little of MASM's syntax that NASM can be asked to take.

%idefine offset
%idefine ptr &
%idefine tbyte tword
%idefine st(number) st %+ number

%imacro segment 0-1+
  section %00 %1
%endmacro

%imacro ends 0+
  %pragma ends %00
%endmacro

%imacro proc 0-*
  %00:
  %idefine ret retn
  %rep %0
    %ifidni %1, far
      %idefine ret retf
    %endif
    %rotate 1
  %endrep
%endmacro

%imacro endp 0
  %pragma endp %00
  %undef ret
%endmacro

%imacro end 0+
%endmacro
