# A charging network's wiki and 60 questions about it, half in Chinese. Entries, questions and labels are model-written.
# It was written with no knowledge of the ranking, and many questions avoid their entry's words.
glossary: []
entries:
  charge-point: [entity, "ChargePoint", "A physical charger installed at a site. It has a serial number, a vendor, a firmware version and one to four connectors. It counts as offline after three missed heartbeats."]
  connector: [entity, "Connector", "One socket or tethered cable of a charge point. Standard is CCS2, CHAdeMO, Type 2 or GB/T. Holds maxPowerKw and a status: Available, Preparing, Charging, Faulted."]
  session: [entity, "ChargingSession", "One visit of a vehicle, from plug-in to unplug. Stores meterStart and meterStop in Wh, the driver, the connector and the stop reason."]
  tariff: [entity, "Tariff", "The price of energy at a site: per kWh, per minute, and a flat start fee. A tariff is immutable once published; edits create a new version."]
  rfid: [entity, "RFID token", "A card or fob that identifies a driver at the charger. Lost cards are put on the block list, which is pushed to each charger's local authorization list."]
  fleet: [entity, "Fleet account", "A company that pays for its drivers. It has cost centres, a monthly credit limit and gets one consolidated statement."]
  cdr: [entity, "Charge detail record", "The final billable summary of a session, sent to roaming partners. A CDR is never changed; a mistake is corrected with a credit CDR."]
  ocpp-gw: [module, "ocpp-gateway", "Terminates the WebSocket connections of chargers and translates OCPP 1.6J and 2.0.1 messages to internal events. Sticky routing by charger id."]
  smart: [module, "smart-charging", "Shares the grid connection of a site between the cars plugged in. LoadBalancer.allocate lowers the current of each connector so that the main fuse never trips."]
  firmware: [module, "firmware-rollout", "Delivers signed firmware images to chargers in waves of 1, 10 and 100 percent. A wave halts when boot failures exceed two percent."]
  roaming: [module, "roaming-hub", "Exchanges locations, tokens and CDRs with other operators over OCPI 2.2.1, so that their customers can charge on our network."]
  notify: [module, "notifier", "Sends push messages, SMS and e-mail. Quiet hours are 22:00 to 07:00 in the driver's time zone, except for safety alerts."]
  geo: [module, "station-finder", "Finds stations near a point with a PostGIS index, and filters by plug and power. Map tiles cluster markers below zoom level 11."]
  adr-preauth: [decision, "Card pre-authorisation of 40 EUR", "Before an ad-hoc session we hold 40 EUR on the bank card. The real amount is captured at the end and the rest is released within seven days."]
  adr-idle: [decision, "Idle fee after a grace period", "A vehicle that stays plugged in more than 15 minutes after the battery is full pays 0.30 EUR a minute, so that bays are not blocked."]
  adr-kafka: [decision, "Meter values go through Kafka", "We chose Kafka over RabbitMQ for telemetry, because readings must be replayed and stay ordered per charger. The partition key is the charger id."]
  adr-utc: [decision, "Server time wins", "Charger clocks drift. When a timestamp is more than five minutes off, we use the time of receipt. Everything is stored in UTC."]
  adr-money: [decision, "Amounts are integer cents", "Floating point is banned for money. We round half to even, once, on the invoice total."]
  adr-offline: [decision, "Charging while disconnected", "When the backend is unreachable, a charger accepts cached tokens and queues transactions, up to 50 kWh a session, and uploads them on reconnection."]
  adr-retention: [decision, "Telemetry retention", "Raw meter readings are kept for 90 days in TimescaleDB, then downsampled to 15-minute aggregates kept for ten years."]
  rule-pii: [rule, "No personal data in logs", "Names, e-mail addresses, licence plates and card numbers must be masked before logging. Use the Redactor helper."]
  rule-idem: [rule, "Handlers are idempotent", "Chargers resend StopTransaction when no answer arrives. Every handler deduplicates on the message id so that nobody is billed twice."]
  rule-mtls: [rule, "Chargers authenticate with client certificates", "Security profile 3, mutual TLS. Certificates are rotated every 12 months, 30 days before expiry. Basic auth is only allowed in the lab."]
  rule-migrate: [rule, "Expand, then contract", "A schema migration never drops or renames a column in the release that stops using it. Indexes are built concurrently."]
  note-oncall: [note, "On-call handbook", "The primary acknowledges a page in five minutes. After 15 minutes it escalates to the secondary. Post-mortems are due in three working days."]
  note-stuck: [note, "Cable will not unlock", "Send UnlockConnector from the support console. If that fails, do a soft reset, and then tell the driver to use the car's emergency release."]
  note-sim: [note, "Charger simulator", "Run make simulate to start virtual chargers on your laptop. Scenarios in YAML script faults, reboots and slow networks."]
  note-pnc: [note, "Plug and Charge", "With ISO 15118 the car presents a contract certificate and the session starts with no card or app."]
  note-vat: [note, "VAT by country", "Electricity is taxed where the charger stands, not where the driver lives. Business customers abroad use reverse charge."]
  note-flags: [note, "Feature flags", "New behaviour ships dark behind an Unleash toggle and is enabled per site. Remove a toggle within two releases."]
  wallet: [entity, "用户钱包", "钱包保存用户的充值余额和赠送余额。扣费时先扣赠送余额。余额低于五元时不能启动充电。"]
  coupon: [entity, "优惠券", "优惠券分满减券和折扣券，只抵扣服务费，不抵扣电费。每笔订单限用一张，过期自动作废。"]
  fapiao: [entity, "电子发票", "用户可对已支付订单申请增值税发票，填写抬头和税号。开错的发票须先红冲再重开。"]
  ticket: [entity, "维修工单", "设备故障时自动生成工单，派给最近的运维人员。紧急工单须在四小时内到场。"]
  site: [entity, "充电站", "一个充电站包含若干充电桩和车位，记录地址、营业时间、变压器容量和场地方。"]
  reserve: [entity, "预约", "用户可提前锁定一把充电枪，保留二十分钟。连续三次爽约的用户七天内不能预约。"]
  member: [entity, "会员等级", "按近半年充电量分为普通、银卡、金卡。金卡会员服务费八折，每月一日重新评定。"]
  recon: [module, "对账服务", "每天凌晨下载微信和支付宝的账单，与本地流水逐笔核对，长款短款进入差错池由财务处理。"]
  settle: [module, "分账结算", "每月五日按合同比例把服务费收入分给场地方和投资人，生成结算单并打款。"]
  risk: [module, "风控引擎", "识别薅羊毛、批量注册和盗刷。同一设备登录超过五个账号会被冻结。"]
  lock: [module, "地锁控制", "车位地锁通过 LoRa 联网，扫码后降下，防止燃油车占位。车辆驶离两分钟后自动升起。"]
  plate: [module, "车牌识别", "道闸摄像头识别车牌，与充电订单关联，充电用户可减免两小时停车费。"]
  gov: [module, "监管平台上报", "按 T/CEC 102 标准向省级监管平台推送站点信息和充电量，用于申领运营补贴。"]
  storage: [module, "储能调度", "站内电池在低谷时段充电、高峰时段放电，光伏发电优先自用，以降低需量电费。"]
  adr-tou: [decision, "分时电价跨时段计费", "订单跨越尖峰平谷多个时段时，按每十五分钟的电表读数分段计价，而不是按开始时间的单价。"]
  adr-refund: [decision, "余额原路退回", "用户申请退款时，充值余额按原支付渠道退回，三个工作日内到账。赠送金额不退。"]
  adr-shard: [decision, "订单表分库分表", "订单量超过两亿后按用户编号哈希分成六十四张表。运营后台的查询走 Elasticsearch。"]
  adr-soc: [decision, "默认充到百分之九十五", "为保护电池并降低自燃风险，直流快充在 SOC 达到 95% 时停止。地下车库为 90%。"]
  adr-cache: [decision, "枪状态缓存", "充电枪的实时状态放在 Redis，过期时间九十秒，由心跳续期。数据库只记录状态变更。"]
  adr-id: [decision, "订单号生成", "采用雪花算法，机器号由 etcd 分配。时钟回拨超过十毫秒则拒绝发号。"]
  rule-temp: [rule, "枪头过温保护", "枪头温度超过九十度必须立即断电并告警，恢复须人工确认，禁止远程复位。"]
  rule-sms: [rule, "短信验证码限流", "同一手机号每分钟一条，每天最多十条。验证码五分钟有效，输错五次失效。"]
  rule-delete: [rule, "账号注销", "注销申请有十五天冷静期，之后删除个人信息，交易记录匿名化后依法保留。"]
  rule-release: [rule, "节假日封网", "春节、国庆前三天至假期结束禁止上线变更，紧急修复须技术总监批准。"]
  note-flood: [note, "汛期应急预案", "收到暴雨红色预警后，低洼站点远程断电并在地图下线，积水退去后做绝缘检测再恢复。"]
  note-qr: [note, "二维码规范", "桩体二维码包含运营商编号和枪编号。巡检时检查是否被覆盖贴纸，防止诈骗。"]
  note-meter: [note, "电表检定", "计量电表每三年强制检定一次，误差不得超过百分之一。用户对电量有异议时可申请复检。"]
  note-onboard: [note, "新人入职指南", "第一天申请 VPN 和代码仓库权限，用 docker compose 启动本地环境，导师安排第一个任务。"]
  t-idle: [term, "占位费 (Idle fee)", "充满后仍占用车位所收取的费用。"]
  t-roam: [term, "互联互通 (Roaming)", "不同运营商的用户可以互相使用对方的充电桩。"]
  t-fw: [term, "固件 (Firmware)", "运行在充电桩控制板上的软件。"]
  t-recon: [term, "对账 (Reconciliation)", "Comparing our payments with the provider's statement."]
  t-coupon: [term, "优惠券 (Coupon)", "A voucher that lowers the price."]
  t-reserve: [term, "预约 (Reservation)", "Holding a connector for a driver."]
questions:
  "When is a charger considered offline?": charge-point
  "which plug types do we support": connector
  "Where are the start and end meter readings of a charge stored?": session
  "Can I edit a price after it has gone live?": tariff
  "A driver lost their card, what happens?": rfid
  "How do companies pay for their employees' charging?": fleet
  "How do we fix a wrong CDR that was already sent?": cdr
  "what service handles websockets from the chargers": ocpp-gw
  "How do we avoid overloading a site's power supply when many cars charge?": smart
  "How are charger software updates rolled out?": firmware
  "Will users get notifications at night?": notify
  "search for nearby stations is slow": geo
  "How much money do we reserve on a credit card?": adr-preauth
  "What do we charge people who leave a full car in the bay?": adr-idle
  "Why didn't we use RabbitMQ?": adr-kafka
  "charger reports the wrong time": adr-utc
  "How should I round prices?": adr-money
  "Can people still charge if our servers are down?": adr-offline
  "How long do we keep meter data?": adr-retention
  "Is it ok to log a user's email?": rule-pii
  "customer was double billed after a duplicate message": rule-idem
  "how often do TLS certs need renewing": rule-mtls
  "I want to remove a database column safely": rule-migrate
  "Who gets paged if I don't respond?": note-oncall
  "The plug is stuck in the customer's car": note-stuck
  "How can I test locally without real hardware?": note-sim
  "Which country's tax applies?": note-vat
  "How does payment reconciliation work?": recon
  "Can two coupons be used on one order?": coupon
  "How long is a reservation held?": reserve
  "账户里剩多少钱才能开始充电？": wallet
  "满减券能不能抵电费": coupon
  "发票抬头写错了怎么办": fapiao
  "充电桩坏了多久有人来修": ticket
  "约了没去会有什么惩罚": reserve
  "怎样才能升到金卡": member
  "支付宝的账和我们的对不上怎么处理": recon
  "场地方的钱什么时候结": settle
  "怎么防止有人注册一堆小号领券": risk
  "油车占了充电车位怎么办": lock
  "充电的时候停车要不要钱": plate
  "政府补贴需要上传哪些数据": gov
  "光伏发的电怎么用": storage
  "从谷时充到峰时价格怎么算": adr-tou
  "充值的钱可以退吗，多久到账": adr-refund
  "订单数据太多是怎么拆分的": adr-shard
  "为什么车充不满就停了": adr-soc
  "Redis 里的状态多久失效": adr-cache
  "订单编号会不会重复": adr-id
  "充电枪太烫了系统会怎么做": rule-temp
  "一天能发几次验证码": rule-sms
  "用户销户后数据怎么处理": rule-delete
  "过年期间可以发版吗": rule-release
  "下大雨站点被淹了怎么办": note-flood
  "用户觉得度数不准怎么办": note-meter
  "刚来公司怎么搭开发环境": note-onboard
  "扫码扫到假的码": note-qr
  "占位费每分钟多少钱": adr-idle
  "固件升级失败了会怎样": firmware
  "和别的运营商互联互通用什么协议": roaming
