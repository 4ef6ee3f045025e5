-- Drives real Neovim on a copy of examples/, with capi-ls on PATH. `make e2e-nvim` runs it from the project's top.

local workspace = vim.fn.tempname()
vim.fn.mkdir(workspace)
for name in vim.fs.dir('examples') do
  assert(vim.uv.fs_copyfile(vim.fs.joinpath('examples', name), vim.fs.joinpath(workspace, name)))
end
vim.opt.runtimepath:append(vim.fs.abspath('editors/nvim'))
vim.o.report = 1000
vim.cmd.cd(workspace)
-- Lua cannot tell an empty list from an empty mapping, and sends a number as one.
vim.lsp.config('capi_ls', { init_options = { variables = {} }, settings = { ['capi-ls'] = { crds = {}, variables = { DISK = 1.5 } } } })
vim.lsp.enable('capi_ls')

-- Neovim would exit with 0 at a prompt that nobody answers.
local finished = false
vim.api.nvim_create_autocmd('VimLeave', {
  callback = function()
    if not finished then
      os.exit(1)
    end
  end,
})

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true), '\n')
end

local function await(what, condition)
  assert(vim.wait(60000, condition, 20), 'gave up waiting for ' .. what .. ' in:\n' .. text())
end

local function await_text(part, buffer)
  await(part, function()
    return text(buffer):find(part, 1, true) ~= nil
  end)
end

local function open(name)
  vim.cmd.edit(name)
  await('the server', function()
    return #vim.lsp.get_clients({ name = 'capi_ls', bufnr = 0 }) == 1
  end)
end

local function go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern) > 0, pattern .. ' is not in the buffer')
end

local function await_rule(rule, present)
  await(rule .. (present and ' to show' or ' to clear'), function()
    return present == vim.iter(vim.diagnostic.get(0)):any(function(diagnostic)
      return diagnostic.code == rule
    end)
  end)
end

local function step(name, run)
  run()
  io.stdout:write('ok - ', name, '\n')
end

step('either fix clears a pool with no bootstrap', function()
  open('mistakes.yaml')
  for _, field in ipairs({ 'dataSecretName', 'configRef' }) do
    await_rule('bootstrap-missing', true)
    go_to('bootstrap: {}')
    vim.lsp.buf.code_action({
      apply = true,
      context = { only = { 'quickfix' } },
      filter = function(action)
        return action.edit ~= nil and vim.inspect(action.edit):find(field) ~= nil
      end,
    })
    await_text(field)
    await_rule('bootstrap-missing', false)
    vim.cmd('edit!')
  end
end)

step('a patch path is completed', function()
  open('class.yaml')
  go_to([[spec/\zstags]])
  vim.cmd('normal! D')
  vim.o.completeopt = 'menu'
  -- Insert mode ends with its keys, so it waits for the server inside a mapping.
  vim.keymap.set('i', '<F2>', function()
    vim.lsp.omnifunc(1, '')
    await('the completion', function()
      return vim.api.nvim_get_current_line():find('/spec/template/spec/tags$') ~= nil
    end)
  end)
  vim.api.nvim_feedkeys(vim.keycode('Ata<F2><Esc>'), 'tx', false)
  await_text('path: /spec/template/spec/tags\n')
end)

step('a class is found from its Cluster', function()
  open('cluster.yaml')
  go_to([[name: \zsstandard]])
  vim.lsp.buf.definition()
  await('the jump', function()
    return vim.fn.expand('%:t') == 'class.yaml' and vim.api.nvim_get_current_line() == '  name: standard'
  end)
end)

step('a variable is renamed in templates and in Clusters', function()
  go_to([[name: \zsaudit]])
  vim.lsp.buf.rename('auditLog')
  await_text('{{ .auditLog.days }}')
  await_text('- name: auditLog', vim.fn.bufnr('cluster.yaml'))
end)

step('the preview follows an edit of the class', function()
  open('cluster.yaml')
  vim.cmd.CapiPreview()
  await('the preview', function()
    return vim.fn.bufnr('capi-ls://') > 0
  end)
  local preview = vim.fn.bufnr('capi-ls://')
  await_text('image: toy-linux-v1.34.1', preview)
  open('class.yaml')
  vim.cmd('%s/toy-linux/toy-bsd/')
  await_text('image: toy-bsd-v1.34.1', preview)
  assert(#vim.lsp.get_clients({ bufnr = preview }) == 0, 'a preview must not be checked')
end)

step('the preview outlasts a syntax error in the class', function()
  local preview = vim.fn.bufnr('capi-ls://')
  go_to('^  variables:')
  vim.cmd('normal! A x')
  await_text('has a syntax error', preview)
  await_text('image: toy-bsd-v1.34.1', preview)
  vim.cmd('normal! $xx')
end)

step('a class is described', function()
  vim.cmd.CapiDescribe()
  await('the description', function()
    return vim.fn.bufnr('/standard$') > 0
  end)
  await_text('Read by patch workers', vim.fn.bufnr('/standard$'))
end)

step("a class's lens lists its Clusters", function()
  local client = vim.lsp.get_clients({ name = 'capi_ls', bufnr = 0 })[1]
  local lens = client:request_sync('textDocument/codeLens', { textDocument = vim.lsp.util.make_text_document_params(0) }, 60000, 0).result[1]
  assert(lens.command.title == '3 Clusters', lens.command.title)
  client:exec_cmd(lens.command)
  await('the list', function()
    return #vim.fn.getqflist() == 3
  end)
  vim.cmd.cclose()
end)

step('a Helm template is checked, completed and previewed', function()
  vim.fn.mkdir('chart/templates', 'p')
  vim.fn.writefile({ 'apiVersion: v2', 'name: toys', 'version: 1.0.0' }, 'chart/Chart.yaml')
  vim.fn.writefile({ 'size: small' }, 'chart/values.yaml')
  vim.fn.writefile({
    'apiVersion: infrastructure.cluster.x-k8s.io/v1beta2',
    'kind: ToyMachine',
    'metadata:',
    '  name: {{ .Release.Name }}',
    'spec:',
    '  size: {{ .Values.size }}',
    '  imgae: toy',
  }, 'chart/templates/machine.yaml')
  vim.filetype.add({ pattern = { ['.*/templates/.*%.yaml'] = 'helm' } })
  open('chart/templates/machine.yaml')
  assert(vim.bo.filetype == 'helm', vim.bo.filetype)
  await_rule('unknown-field', true)
  assert(vim.diagnostic.get(0)[1].lnum == 6)
  vim.api.nvim_buf_set_lines(0, 6, 7, true, { '  ima' })
  vim.fn.cursor(7, 5)
  local client = vim.lsp.get_clients({ name = 'capi_ls', bufnr = 0 })[1]
  local answer = client:request_sync('textDocument/completion', vim.lsp.util.make_position_params(0, client.offset_encoding), 60000, 0)
  assert(vim.iter(answer.result.items or answer.result):any(function(item)
    return item.label == 'image'
  end))
  vim.api.nvim_buf_set_lines(0, 6, 7, true, { '  image: toy' })
  await('the findings to clear', function()
    return #vim.diagnostic.get(0) == 0
  end)
  vim.cmd.CapiPreview()
  await('the preview', function()
    return vim.fn.bufnr('build toys') > 0
  end)
  local preview = vim.fn.bufnr('build toys')
  await_text('size: small', preview)
  open('chart/values.yaml')
  vim.cmd('%s/small/huge/')
  await_rule('invalid-value', true)
  await_text('size: huge', preview)
end)

step('a number in the settings is a value', function()
  local header = { 'apiVersion: infrastructure.cluster.x-k8s.io/v1beta2', 'kind: ToyMachine', 'metadata: {name: a}' }
  vim.fn.writefile(vim.list_extend(header, { 'spec:', '  size: small', '  diskGiB: ${DISK}' }), 'machine.yaml')
  open('machine.yaml')
  await_rule('wrong-type', true)
end)

step('the configuration is extended', function()
  vim.fn.writefile({ 'EXP_RUNTIME_SDK: true' }, 'clusterctl.yaml')
  vim.cmd.CapiInit()
  await_text('RuntimeSDK: true')
  assert(vim.fn.expand('%:t') == '.capi-ls.yaml')
end)

step('a file deleted on disk is noticed', function()
  open('class.yaml')
  assert(os.remove('toy-provider.yaml'))
  await_rule('no-schema', true)
end)

finished = true
