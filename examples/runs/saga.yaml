# All or nothing. Raise the refund above the 40 that was paid to see the voucher taken back.
# Load the sample team, whose agents are scripted, then: watchbill run -f examples/runs/saga.yaml --watch
pattern: saga
task: Make amends for order 1043 with a voucher and a refund
steps:
  - name: voucher
    action:
      tool: shop_give_voucher
      args: { customer: office@example.com, amount: 20 }
    # In a compensation, "previous" is the result of its own action.
    compensation:
      tool: shop_revoke_voucher
      args: { customer: "{{ previous.customer }}", amount: "{{ previous.voucher }}" }
  - name: refund
    action:
      tool: shop_refund
      args: { order: "1043", amount: 40 }
