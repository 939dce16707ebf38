-- lab86 as a debugger for nvim-dap. Load this from init.lua, open a source and run :DapContinue.

local dap = require('dap')

dap.adapters.lab86 = { type = 'executable', command = 'lab86', args = { 'dap' } }
dap.configurations.asm = {
  { type = 'lab86', request = 'launch', name = 'Debug this file', program = '${file}', stopOnEntry = true },
}
dap.configurations.nasm = dap.configurations.asm

vim.keymap.set('n', '<F9>', dap.toggle_breakpoint)
vim.keymap.set('n', '<F5>', dap.continue)
vim.keymap.set('n', '<F10>', dap.step_over)
vim.keymap.set('n', '<F11>', dap.step_into)
vim.keymap.set('n', '<F7>', dap.step_back)
vim.keymap.set('n', '<F6>', dap.reverse_continue)
