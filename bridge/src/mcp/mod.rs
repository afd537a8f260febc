//! The MCP server, the same over stdio and over HTTP.

mod elicitation;
mod progress;
mod roots;

use std::sync::{Arc, OnceLock};

use elicitation::{Outcome, Running};
use hermes_agent::gate::{Client, Gate, ToolEntry};
use hermes_agent::policy::Effect;
use hermes_agent::storage::{Settings, ToolSet};
use hermes_agent::{Code, Result, tools};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use roots::Roots;
use serde_json::Value;
use tokio::sync::Mutex;

use crate::caller;
use crate::control::{Connection, Connector};
use crate::lifetime::Lifetime;
use crate::options::Flags;

pub(crate) struct McpServer {
    tools: ToolSet,
    route: Route,
}

enum Route {
    /// In the browser's own process, for one HTTP session or one sessionless request.
    Local { gate: Gate, session: OnceLock<Client> },
    /// In a process of its own, which outlives any one browser.
    Remote { connector: Box<Connector>, connection: Mutex<Arc<Connection>>, roots: Roots },
}

/// `hermes-browser mcp`.
pub(crate) async fn serve_stdio(flags: Flags, headed: bool) -> anyhow::Result<()> {
    let tools = flags.tools;
    let mut connector = Connector::new(flags, Lifetime::WhileClients)?;
    connector.headed = headed;
    let tools = tools.or(Settings::peek(&connector.profile)?.tools).unwrap_or_default();
    let connection = Mutex::new(Arc::new(connector.join().await?));
    let server = McpServer {
        tools,
        route: Route::Remote { connector: Box::new(connector), connection, roots: Roots::default() },
    };
    match server.serve(rmcp::transport::stdio()).await {
        Ok(running) => {
            running.waiting().await?;
        }
        // A client that leaves before it says hello has done nothing wrong.
        Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

impl McpServer {
    pub fn local(gate: Gate, tools: ToolSet) -> Self {
        Self { tools, route: Route::Local { gate, session: OnceLock::new() } }
    }

    async fn start(&self, tool: String, arguments: Value, context: &RequestContext<RoleServer>) -> Result<Running> {
        let name = context.client_info().map_or("MCP".to_owned(), |client| client.name);
        match &self.route {
            Route::Local { gate, session } => {
                let headers = context.extensions.get::<http::request::Parts>().map(|parts| &parts.headers);
                let client = match headers.and_then(caller::client_name) {
                    Some(name) => gate.named(&name),
                    None if headers.is_some_and(|headers| headers.contains_key(caller::SESSION_HEADER)) => {
                        session.get_or_init(|| gate.connect(&name)).clone()
                    }
                    None => gate.named(&name),
                };
                Ok(Running::start(context, |approver| async move {
                    client.with_approver(approver).call(&tool, arguments).await
                }))
            }
            Route::Remote { connector, connection, roots } => {
                let connection = {
                    let mut connection = connection.lock().await;
                    if connection.is_closed() {
                        *connection = Arc::new(
                            connector.join().await.map_err(|error| Code::Unsupported.because(format!("{error:#}")))?,
                        );
                        // Any other call would act on a tab that is not the one its caller thinks it is.
                        if tools::registry().find(&tool)?.spec().needs_earlier_tabs {
                            return Err(Code::TabCrashed.because(
                                "The browser had ended, and its tabs with it. It is running again: open your page \
                                 with browser_navigate.",
                            ));
                        }
                    }
                    connection.clone()
                };
                connection.rename(name);
                connection.set_roots(roots.folders(context).await);
                Ok(Running::start(context, |approver| async move { connection.call(&tool, arguments, approver).await }))
            }
        }
    }
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("hermes-browser", hermes_agent::VERSION))
            .with_instructions(tools::instructions(self.tools))
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        if let Route::Remote { roots, .. } = &self.route {
            roots.forget().await;
        }
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::registry().listed(self.tools).map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = async {
            let running = match &request.request_state {
                Some(state) => Running::resume(state, request.input_responses),
                None => {
                    self.start(
                        request.name.into_owned(),
                        request.arguments.map_or(Value::Null, Value::Object),
                        &context,
                    )
                    .await
                }
            };
            match running {
                Ok(running) => tokio::select! {
                    outcome = running.follow(&context) => outcome,
                    never = progress::report(&context) => match never {},
                },
                Err(error) => Outcome::Ended(Err(error)),
            }
        };
        let result = match context.ct.run_until_cancelled(call).await {
            Some(Outcome::NeedsAnswer(question)) => return Ok(question.into()),
            Some(Outcome::Ended(Ok(output))) => {
                let image = output.image().map(|png| ContentBlock::image(png, "image/png"));
                CallToolResult::success(
                    [ContentBlock::text(output.to_fenced_text())].into_iter().chain(image).collect(),
                )
            }
            Some(Outcome::Ended(Err(error))) => CallToolResult::error(vec![ContentBlock::text(error.to_fenced_text())]),
            None => return Err(ErrorData::invalid_request("The call was cancelled.", None)),
        };
        Ok(result.into())
    }
}

fn describe(entry: &ToolEntry) -> Tool {
    let annotations = match entry.spec().effect {
        Effect::Read => ToolAnnotations::new().read_only(true),
        // A click can delete or pay, so only the gate can tell, call by call.
        Effect::Browse | Effect::HighRisk => ToolAnnotations::new().read_only(false),
    };
    Tool::new(entry.name, entry.description.clone(), Arc::new(entry.schema.as_object().cloned().unwrap_or_default()))
        .with_annotations(annotations)
}
