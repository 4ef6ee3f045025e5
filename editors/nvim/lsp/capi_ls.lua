-- capi-ls for Neovim 0.11 and later: vim.lsp.enable('capi_ls').

local preview_command = 'capi-ls.preview'

--- Sends a request, and calls back with its result or shows its error.
local function request(client, method, params, on_result)
  client:request(method, params, function(err, result)
    if err then
      vim.notify('capi-ls: ' .. err.message, vim.log.levels.ERROR)
    else
      on_result(result)
    end
  end, 0)
end

local function execute(client, command, arguments, on_result)
  request(client, 'workspace/executeCommand', { command = command, arguments = arguments }, on_result)
end

local function render(client, buffer)
  execute(client, 'capi-ls.render', vim.b[buffer].capi_ls_preview.arguments, function(text)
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
    if vim.deep_equal(preview.arguments, command.arguments) then
      vim.api.nvim_buf_delete(buffer, {})
    end
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, ('capi-ls://%d/%s'):format(buffer, command.arguments[2]))
  vim.b[buffer].capi_ls_preview = { client_id = context.client_id, arguments = command.arguments }
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].filetype = 'yaml'
  vim.api.nvim_open_win(buffer, false, { split = 'right' })
  render(vim.lsp.get_client_by_id(context.client_id), buffer)
end

local function refresh_previews(_, _, context)
  for buffer in pairs(previews(context.client_id)) do
    render(vim.lsp.get_client_by_id(context.client_id), buffer)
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

local function preview_at_cursor()
  local client = vim.lsp.get_clients({ name = 'capi_ls', bufnr = 0 })[1]
  if not client then
    return vim.notify('capi-ls is not attached to this buffer', vim.log.levels.WARN)
  end
  local cursor_line = vim.fn.line('.') - 1
  request(client, 'textDocument/codeLens', { textDocument = vim.lsp.util.make_text_document_params(0) }, function(lenses)
    local chosen
    for _, lens in ipairs(lenses) do
      if lens.command.command == preview_command and (not chosen or lens.range.start.line <= cursor_line) then
        chosen = lens
      end
    end
    if chosen then
      open_preview(chosen.command, { client_id = client.id })
    else
      vim.notify('capi-ls: this file has no Cluster with a topology, and no build', vim.log.levels.WARN)
    end
  end)
end

vim.api.nvim_create_user_command('CapiPreview', preview_at_cursor, { desc = 'Show the objects that the Cluster at the cursor generates' })

---@type vim.lsp.Config
return {
  cmd = { 'capi-ls', 'serve' },
  filetypes = { 'yaml', 'helm', 'yaml.helm-values' },
  root_markers = { '.capi-ls.yaml', '.git' },
  init_options = { statusNotifications = true },
  commands = { [preview_command] = open_preview, ['capi-ls.users'] = list_users },
  handlers = { ['capi-ls/status'] = refresh_previews },
}
