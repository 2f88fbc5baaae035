# Leave out any of the four lists that the change has nothing for.
# Quote text that holds ": " or " #".
schema_version: "1.0"
service: billing               # hub.service in .steward/config.yaml
change_name: add-refunds       # the name that you give to `steward hub push`
entities:
  - name: Refund
    summary: Money returned for one order.
    fields:
      - name: amount
        type: decimal(12,2)
modules_updated:
  - name: billing-module
    changes: Adds refund(), which creates a Refund.
architecture_decisions:
  - title: Refund window
    summary: Refunds close after 14 days, because the payment provider settles then.
glossary_terms:
  - cn: 退款
    en: Refund
    definition: Money returned for an order.
