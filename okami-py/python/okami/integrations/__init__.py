"""Adapters for agent frameworks, one module each. Each needs the wheel's extra for its framework.

| module | plug-in point | extra |
| --- | --- | --- |
| `pydantic_ai` | `OkamiBackend` | `pydantic-ai` |
| `deepagents` | `OkamiSandbox` | `deepagents` |
| `inspect_ai` | `OkamiSandboxEnvironment`, or the sandbox `okami` | `inspect-ai` |
| `swerex` | `OkamiRuntime` | `swe-rex` |
| `openai_agents` | `shell_tool` | `openai-agents` |

Each takes a `Workspace`. Given the person's, it acts as the agent `agent`, and so is confined.
"""
