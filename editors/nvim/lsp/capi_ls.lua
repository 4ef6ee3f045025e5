-- capi-ls for Neovim 0.11 and later: vim.lsp.enable('capi_ls').

local preview_command = 'capi-ls.preview'
local describe_command = 'capi-ls.describe'

--- What a preview shows, by the command of its lens: the server's command that gives the text, and what to say if there is no lens.
local kinds = {
  [preview_command] = { source = 'capi-ls.render', filetype = 'yaml', absent = 'no Cluster with a topology, and no build' },
  [describe_command] = { source = 'capi-ls.description', filetype = 'text', absent = 'no ClusterClass' },
}

--- Sends a request, and calls back with its result or shows its error. Naming no buffer sends the pending edits of all first.
local function request(client, method, params, on_result)
  client:request(method, params, function(err, result)
    if err then
      vim.notify('capi-ls: ' .. err.message, vim.log.levels.ERROR)
    else
      on_result(result)
    end
  end)
end

local function execute(client, command, arguments, on_result)
  request(client, 'workspace/executeCommand', { command = command, arguments = arguments }, on_result)
end

local function render(client, buffer)
  local preview = vim.b[buffer].capi_ls_preview
  execute(client, kinds[preview.command].source, preview.arguments, function(text)
    local lines = vim.split(text, '\n', { trimempty = true })
    if vim.api.nvim_buf_is_loaded(buffer) and not vim.deep_equal(lines, vim.api.nvim_buf_get_lines(buffer, 0, -1, true)) then
      vim.bo[buffer].modifiable = true
      vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
      vim.bo[buffer].modifiable = false
    end
  end)
end

--- Returns the open previews of a client, by buffer.
local function previews(client_id)
  local found = {}
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local preview = vim.b[buffer].capi_ls_preview
    if preview and preview.client_id == client_id then
      found[buffer] = preview
    end
  end
  return found
end

local function open_preview(command, context)
  for buffer, preview in pairs(previews(context.client_id)) do
    if preview.command == command.command and vim.deep_equal(preview.arguments, command.arguments) then
      vim.api.nvim_buf_delete(buffer, {})
    end
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, ('capi-ls://%d/%s'):format(buffer, command.arguments[2]))
  vim.b[buffer].capi_ls_preview = { client_id = context.client_id, command = command.command, arguments = command.arguments }
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].filetype = kinds[command.command].filetype
  vim.api.nvim_open_win(buffer, false, { split = 'right' })
  render(vim.lsp.get_client_by_id(context.client_id), buffer)
end

local function on_status(_, status, context)
  for buffer in pairs(previews(context.client_id)) do
    render(vim.lsp.get_client_by_id(context.client_id), buffer)
  end
  if status.setUp then
    vim.notify_once('capi-ls: some schemas are missing. :CapiInit fetch sets up ' .. vim.uri_to_fname(status.setUp))
  end
end

local function list_users(command, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  execute(client, command.command, command.arguments, function(locations)
    local items = vim.lsp.util.locations_to_items(locations, client.offset_encoding)
    vim.fn.setqflist({}, ' ', { title = 'Clusters of ' .. command.arguments[2], items = items })
    vim.cmd.copen()
  end)
end

--- Makes a user command that needs the current buffer's client.
local function user_command(name, options, run)
  vim.api.nvim_create_user_command(name, function(call)
    local client = vim.lsp.get_clients({ name = 'capi_ls', bufnr = 0 })[1]
    if client then
      run(client, call.args)
    else
      vim.notify('capi-ls is not attached to this buffer', vim.log.levels.WARN)
    end
  end, options)
end

local function open_at_cursor(client, command)
  local cursor_line = vim.fn.line('.') - 1
  request(client, 'textDocument/codeLens', { textDocument = vim.lsp.util.make_text_document_params(0) }, function(lenses)
    local chosen
    for _, lens in ipairs(lenses) do
      if lens.command.command == command and (not chosen or lens.range.start.line <= cursor_line) then
        chosen = lens
      end
    end
    if chosen then
      open_preview(chosen.command, { client_id = client.id })
    else
      vim.notify('capi-ls: this file has ' .. kinds[command].absent, vim.log.levels.WARN)
    end
  end)
end

user_command('CapiPreview', { desc = 'Show the objects that the Cluster at the cursor generates' }, function(client)
  open_at_cursor(client, preview_command)
end)

user_command('CapiDescribe', { desc = 'Describe the ClusterClass at the cursor' }, function(client)
  open_at_cursor(client, describe_command)
end)

local function init_modes()
  return { 'fetch' }
end

user_command('CapiInit', { desc = 'Write or extend .capi-ls.yaml', nargs = '?', complete = init_modes }, function(client, mode)
  execute(client, 'capi-ls.init', { vim.uri_from_bufnr(0), mode }, function()
    vim.cmd.checktime()
  end)
end)

---@type vim.lsp.Config
return {
  cmd = { 'capi-ls', 'serve' },
  filetypes = { 'yaml', 'helm', 'yaml.helm-values' },
  root_markers = { '.capi-ls.yaml', '.git' },
  init_options = { statusNotifications = true },
  commands = { [preview_command] = open_preview, [describe_command] = open_preview, ['capi-ls.users'] = list_users },
  handlers = { ['capi-ls/status'] = on_status },
}
