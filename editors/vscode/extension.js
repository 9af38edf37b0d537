// VS Code can start a language server only from an extension, and this one does no more.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("kerlint").get("path");
  const schemes = ["file", "untitled", "vscode-notebook-cell"];
  const documentSelector = schemes.map((scheme) => ({ scheme, language: "python" }));
  client = new LanguageClient("kerlint", { command, args: ["server"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
