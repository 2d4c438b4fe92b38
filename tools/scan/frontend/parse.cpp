#include "scan/frontend/parse.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Tooling.h>

#include "scan/frontend/lowering.h"

namespace warp::detail::scan {
namespace {

class first_error : public clang::DiagnosticConsumer {
 public:
  std::string text;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error || !text.empty()) {
      return;
    }
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    if (diagnostic.hasSourceManager() && diagnostic.getLocation().isValid()) {
      const clang::SourceManager& manager = diagnostic.getSourceManager();
      text = manager.getFileLoc(diagnostic.getLocation()).printToString(manager) + ": ";
    }
    text += message.str();
  }
};

class consumer : public clang::ASTConsumer {
 public:
  consumer(sources& files, program& out) : files_(files), out_(out) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (!context.getDiagnostics().hasErrorOccurred()) {
      lowering(context, files_, out_).run();
    }
  }

 private:
  sources& files_;
  program& out_;
};

class action : public clang::ASTFrontendAction {
 public:
  explicit action(program& out) : out_(out) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    if (!out_.target.empty()) {
      // Clang's own facts about this target, after every flag has had its say.
      out_.lanes = static_cast<int>(compiler.getTarget().getGridValue().GV_Warp_Size);
      out_.max_block_threads = static_cast<int>(compiler.getTarget().getGridValue().GV_Max_WG_Size);
    }
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    auto files = std::make_unique<sources>(preprocessor, out_);
    auto result = std::make_unique<consumer>(*files, out_);
    preprocessor.addCommentHandler(files.get());
    preprocessor.addPPCallbacks(std::move(files));
    return result;
  }

  void EndSourceFileAction() override {
    out_.has_assertions = !getCompilerInstance().getPreprocessor().isMacroDefined("NDEBUG");
  }

 private:
  program& out_;
};

class factory : public clang::tooling::FrontendActionFactory {
 public:
  explicit factory(program& out) : out_(out) {}

  std::unique_ptr<clang::FrontendAction> create() override {
    return std::make_unique<action>(out_);
  }

  /// The scan writes none of the build's files, and needs none of them but generated headers.
  bool runInvocation(std::shared_ptr<clang::CompilerInvocation> invocation,
                     clang::FileManager* files,
                     std::shared_ptr<clang::PCHContainerOperations> containers,
                     clang::DiagnosticConsumer* diagnostics) override {
    invocation->getDependencyOutputOpts() = {};
    invocation->getPreprocessorOpts().ImplicitPCHInclude.clear();
    invocation->getDiagnosticOpts().IgnoreWarnings = true;
    invocation->getDiagnosticOpts().ShowCarets = false;
    invocation->getDiagnosticOpts().DiagnosticSerializationFile.clear();
    invocation->getHeaderSearchOpts().Verbose = false;
    invocation->getFrontendOpts().DisableFree = false;
    invocation->getFrontendOpts().StatsFile.clear();
    invocation->getFrontendOpts().Plugins.clear();
    invocation->getFrontendOpts().AddPluginActions.clear();
    return FrontendActionFactory::runInvocation(std::move(invocation), files, std::move(containers),
                                                diagnostics);
  }

 private:
  program& out_;
};

}  // namespace

std::unique_ptr<program> parse(const source_file& source, const pass& which) {
  auto result = std::make_unique<program>();
  result->target = which.target;

  const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk(
      llvm::vfs::createPhysicalFileSystem().release());
  const std::error_code no_folder = disk->setCurrentWorkingDirectory(source.folder);
  const auto files =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), disk);
  factory actions(*result);
  first_error error;
  clang::tooling::ToolInvocation invocation(which.command, &actions, files.get(),
                                            std::make_shared<clang::PCHContainerOperations>());
  invocation.setDiagnosticConsumer(&error);
  if (no_folder || !invocation.run() || !error.text.empty()) {
    throw unreadable(
        {.summary = "this file does not parse, so it was not checked",
         .target = which.target.empty() ? "host" : which.target,
         .expected = "a file that compiles with its command in compile_commands.json",
         .found = no_folder ? no_folder.message() : error.text,
         .remedy = "mend it for this target; if a header is generated, build once first"});
  }
  return result;
}

}  // namespace warp::detail::scan
