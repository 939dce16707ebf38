// A manifest can only name an adapter inside the extension, so this finds lab86 on the PATH.

const vscode = require('vscode');

exports.activate = (context) => {
  const createDebugAdapterDescriptor = () =>
    new vscode.DebugAdapterExecutable(vscode.workspace.getConfiguration('lab86').get('path'), ['dap']);
  // With no launch.json, F5 debugs the open file.
  const resolveDebugConfiguration = (_folder, given) =>
    given.type ? given : { type: 'lab86', request: 'launch', name: 'lab86', program: '${file}', stopOnEntry: true };
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory('lab86', { createDebugAdapterDescriptor }),
    vscode.debug.registerDebugConfigurationProvider('lab86', { resolveDebugConfiguration }),
  );
};
