name: Preview

on:
  workflow_call:
    inputs:
      drift:
        description: Compare with AWS itself and fail on any difference, instead of commenting.
        type: boolean
        default: false

jobs:
  preview:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    # The role trusts this environment only, so its protection rules decide whose code reads the state.
    environment: preview
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.AWS_PREVIEW_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      - uses: pulumi/actions@v7
        id: preview
        with:
          command: preview
          stack-name: ${{ vars.PULUMI_STACK || 'prod' }}
          cloud-url: ${{ vars.PULUMI_BACKEND_URL }}
          refresh: ${{ inputs.drift }}
          expect-no-changes: ${{ inputs.drift }}
          suppress-outputs: true
          color: never
      - name: Comment
        if: ${{ !inputs.drift }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          STACK: ${{ vars.PULUMI_STACK || 'prod' }}
          CHANGES: ${{ steps.preview.outputs.output }}
        # A comment holds 65,536 characters.
        run: |
          make summary >comment.md
          printf '\n### Changes\n\n~~~\n%s\n~~~\n' "$(tail -c 40000 <<<"$CHANGES")" >>comment.md
          gh pr comment "$NUMBER" --body-file comment.md --edit-last --create-if-none
